import { z } from "zod";
import {
  actionField,
  clientIpField,
  emailField,
  metadataField,
  optional,
  printable,
  textField,
  timeField,
  trimmed,
  userIdField,
} from "./fields.ts";
import { open } from "./open-fields.ts";
import { ATTEMPT_STATUSES, MAIL_STATES, MAX_LIFETIME_SECONDS, METHODS, PURPOSES } from "./states.ts";

const LIFETIME = `must be a whole number of seconds from 1 to ${MAX_LIFETIME_SECONDS}`;

const purposeField = z.enum(PURPOSES, { error: `must be one of ${PURPOSES.join(", ")}` });

const requestFields = z.strictObject({
  ...open({
    email: optional(emailField).describe("Required, unless the purpose is reverify."),
    app: optional(trimmed(32).describe("Which app asks, where there are several. A key names its own.")),
    locale: optional(
      textField
        .meta({ description: "The language of mail and pages, such as de or pt-BR.", maxLength: 200 })
        .trim()
        .transform((tag) => tag || undefined)
        .pipe(printable(200).optional()),
    ),
  }),
  user_id: optional(userIdField),
  purpose: optional(purposeField.describe("signup by default. The others need user_id.")),
  action: optional(actionField),
  client_ip: optional(clientIpField),
  method: optional(z.enum(METHODS, { error: `must be one of ${METHODS.join(", ")}` })),
  redirect_url: optional(
    trimmed(2048).describe(
      "Where the person goes after success. A web page or a native app, on one of POSTPROOF_REDIRECT_ORIGINS.",
    ),
  ),
  metadata: optional(metadataField),
  expires_in: optional(
    z
      .int(LIFETIME)
      .min(1, LIFETIME)
      .max(MAX_LIFETIME_SECONDS, LIFETIME)
      .describe("Seconds that link and code last once the mail has left."),
  ),
});

export const requestBody = requestFields.refine(
  ({ email, purpose }) => email !== undefined || purpose === "reverify",
  {
    path: ["email"],
    error: "is required",
    // Beside the faults of other fields, so that one answer names them all.
    when: ({ issues }) => !issues.some(({ code, path }) => code === "invalid_type" && !path?.length),
  },
);

export const acceptance = z.object(
  open({
    status: z.literal("accepted"),
    request_id: z.string(),
    next_check_after_seconds: z.int(),
  }),
);

export const confirmBody = z
  .strictObject({
    ...open({ token: optional(textField), request_id: optional(textField), code: optional(textField) }),
    email: optional(emailField),
    user_id: optional(userIdField),
    purpose: optional(
      purposeField.describe(
        "With email or user_id: whose codes count. By default, those of signup and change.",
      ),
    ),
    client_ip: optional(clientIpField),
  })
  .transform(({ token, request_id, email, user_id, code, purpose, client_ip: clientIp }, context) => {
    function refuse(
      field: string,
      message = "is wrong: send token alone, or code with one of request_id, email and user_id",
    ) {
      context.addIssue({ code: "custom", path: [field], message });
      return z.NEVER;
    }
    const [named, another] = Object.entries({ token, request_id, email, user_id }).filter(
      ([, value]) => value !== undefined,
    );
    if (named && another) return refuse(named[0]);
    if (purpose && (token ?? request_id) !== undefined)
      return refuse("purpose", "goes only with email or user_id");
    if (token !== undefined) return code === undefined ? { token, clientIp } : refuse("token");
    if (code === undefined) return refuse(named ? "code" : "token");
    if (request_id !== undefined) return { requestId: request_id, code, clientIp };
    if (email) return { address: email, code, purpose, clientIp };
    return user_id === undefined ? refuse("request_id") : { externalId: user_id, code, purpose, clientIp };
  });

/** What a key adds to an answer. */
export const proofDetails = z
  .object({
    email: z.string(),
    user_id: z.string().nullable(),
    purpose: z.enum(PURPOSES),
    verified_at: timeField.nullable(),
    metadata: z.record(z.string(), z.unknown()).nullable(),
  })
  .partial();

export const confirmation = proofDetails.extend(
  open({ status: z.literal("verified"), request_id: z.string() }),
);

export const verificationStatus = proofDetails.extend({
  ...open({
    request_id: z.string(),
    status: z.enum(["pending", "verified", "expired"]),
    mail: z.enum(MAIL_STATES).describe("What became of the newest mail. It never gives a cause."),
    expires_at: timeField,
    resend_after_seconds: z.int(),
  }),
  delivery: z.enum(ATTEMPT_STATUSES).optional(),
  current: z.boolean().optional(),
});

/** `verified` where the proof came first: a cancel takes none back. */
export const cancellation = z.object({ status: z.enum(["cancelled", "verified"]), request_id: z.string() });
