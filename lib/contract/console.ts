import { z } from "zod";
import { maskSecrets } from "../base/pasted-secrets.ts";
import { cursorField } from "./attempts.ts";
import { AUDIT_ACTIONS } from "./audit-actions.ts";
import { optional, textField, trimmed } from "./fields.ts";
import { ROLES } from "./roles.ts";
import { SCOPES } from "./scopes.ts";
import { ATTEMPT_STATUSES, MAIL_PURPOSES, MAX_SEARCH_LENGTH, METHODS } from "./states.ts";

// The console's own calls. They are no part of the public API.

const moment = optional(z.iso.datetime("must be a time such as 2027-01-31T09:00:00Z"));

export const searchInput = z.strictObject({
  q: optional(textField.max(MAX_SEARCH_LENGTH, `is longer than ${MAX_SEARCH_LENGTH} characters`)),
  status: optional(z.enum(ATTEMPT_STATUSES, `must be one of ${ATTEMPT_STATUSES.join(", ")}`)),
  domain: optional(trimmed(255)),
  app: optional(trimmed(32)),
  last: optional(z.enum(["15m", "1h", "24h", "7d"], "must be 15m, 1h, 24h or 7d")),
  from: moment,
  until: moment,
  cursor: optional(cursorField),
});
export type SearchInput = Partial<z.infer<typeof searchInput>>;

export const rangeInput = z.strictObject({
  range: z.enum(["1h", "24h", "7d"], "must be 1h, 24h or 7d"),
  app: optional(trimmed(32)),
});
export type Range = z.infer<typeof rangeInput>["range"];

export const attemptInput = z.strictObject({ attempt_id: z.guid("is not an attempt's ID") });

export const actionInput = attemptInput.extend({
  reason: trimmed(300),
  /** Makes a double click, or a repeat after a time-out, one resend. */
  idempotency_key: optional(trimmed(100)),
});

export const personInput = z.strictObject({ email: trimmed(300) });
export const roleInput = personInput.extend({
  role: z.enum(ROLES, `must be one of ${ROLES.join(", ")}`),
  /** Null is all apps. Left out, a person keeps their apps, and a new one gets the admin's own. */
  limit_to: z.array(trimmed(32), "must be a list of apps").nullish(),
});
export const keyInput = z.strictObject({
  name: trimmed(100).refine(
    (name) => maskSecrets(name) === name,
    "looks like a code, a link or a key, and would be stored in clear",
  ),
  app: optional(trimmed(32)),
  scopes: optional(
    z.array(z.enum(SCOPES, `must be one of ${SCOPES.join(", ")}`)).min(1, "must name a scope"),
  ),
});
export const appInput = z.strictObject({ app: optional(trimmed(32)) });
export const previewInput = appInput.extend({
  language: trimmed(40),
  purpose: z.enum(MAIL_PURPOSES, `must be one of ${MAIL_PURPOSES.join(", ")}`),
  method: z.enum(METHODS, `must be one of ${METHODS.join(", ")}`),
  page: optional(trimmed(40)),
});
export type PreviewInput = z.infer<typeof previewInput>;

export const keyIdInput = z.strictObject({ id: z.guid("is not a key's ID") });
export const linkInput = z.strictObject({ token: textField });
export const setPasswordInput = linkInput.extend({ password: textField });
export const noInput = z.strictObject({});

export const auditInput = z.strictObject({
  action: optional(z.enum(AUDIT_ACTIONS, "is not a known action")),
  /** What they did, and what was done to them. */
  person: optional(trimmed(300).transform((email) => email.toLowerCase())),
  attempt_id: optional(textField.trim().toLowerCase().pipe(attemptInput.shape.attempt_id)),
  from: moment,
  until: moment,
  cursor: optional(textField.regex(/^\d{1,18}$/, "is not a next_cursor")),
});
export type AuditInput = Partial<z.infer<typeof auditInput>>;
