import { z } from "zod";
import { UUID } from "../base/ids.ts";
import { diagnosis } from "./diagnosis.ts";
import { emailField, optional, textField, timeField, trimmed, userIdField } from "./fields.ts";
import { ATTEMPT_STATUSES, MAIL_PURPOSES, OUTBOX_EVENT_TYPE } from "./states.ts";

export const MAX_PAGE_SIZE = 100;
const PAGE_SIZE = `must be a whole number from 1 to ${MAX_PAGE_SIZE}`;

export const cursorField = textField.regex(
  new RegExp(String.raw`^\d{1,17}_${UUID}$`),
  "is not a next_cursor",
);

const paging = {
  cursor: optional(cursorField),
  limit: optional(
    z.coerce.number<number>(PAGE_SIZE).int(PAGE_SIZE).min(1, PAGE_SIZE).max(MAX_PAGE_SIZE, PAGE_SIZE),
  ),
};

const exactlyOne = (first: string, second: string) =>
  z.refine<Record<string, unknown>>(
    (given) => (given[first] === undefined) !== (given[second] === undefined),
    {
      path: [first],
      error: `or ${second} is required, but not both`,
    },
  );

const idField = optional(trimmed(128));

export const attemptsQuery = z
  .strictObject({ correlation_id: idField, request_id: idField, ...paging })
  .check(exactlyOne("correlation_id", "request_id"));

export const attemptsSearchBody = z
  .strictObject({ email: optional(emailField), user_id: optional(userIdField), ...paging })
  .check(exactlyOne("email", "user_id"));

export const attemptEvent = z.object({
  type: z.string(),
  at: timeField,
  correlation_id: z.string(),
  reason: z.string().nullable(),
  /** A scrubbed reply of the relay or the provider. */
  detail: z.string().nullable(),
  /** The route of the try that it tells of. */
  route: z.string().nullable(),
});

export const attemptEntry = z.object({
  id: z.string(),
  app: z.string(),
  verification_id: z.string(),
  request_id: z.string(),
  correlation_id: z.string(),
  purpose: z.enum(MAIL_PURPOSES),
  attempt_number: z.int(),
  status: z.enum(ATTEMPT_STATUSES),
  reason: z.string().nullable(),
  masked_email: z.string(),
  provider_message_id: z.string().nullable(),
  created_at: timeField,
  expires_at: timeField,
  outbox: z.object({
    id: z.string(),
    event_type: z.literal(OUTBOX_EVENT_TYPE),
    aggregate_id: z.string(),
    payload: z.object({ attempt_id: z.string() }),
    tries: z.int(),
    sent_at: timeField.nullable(),
  }),
  events: z.array(attemptEvent),
  diagnosis,
});

export const refusalEntry = z.object({
  app: z.string(),
  at: timeField,
  correlation_id: z.string(),
  /** The code of the problem that the caller got. */
  reason: z.string(),
  /** The budget that was spent, or the fields that were wrong. */
  detail: z.string().nullable(),
  masked_email: z.string().nullable(),
  diagnosis,
});

export const attemptsPage = z.object({
  attempts: z.array(attemptEntry),
  refusals: z.array(refusalEntry),
  next_cursor: z.string().nullable(),
});

export type AttemptEntry = z.infer<typeof attemptEntry>;
export type RefusalEntry = z.infer<typeof refusalEntry>;
export type AttemptsPage = z.infer<typeof attemptsPage>;
