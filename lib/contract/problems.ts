import { z } from "zod";
import { open } from "./open-fields.ts";

/** Every error of the API, by its stable code. */
export const PROBLEMS = {
  invalid_json: { status: 400, title: "The body is not readable JSON" },
  invalid_or_expired: { status: 400, title: "The link or code is invalid or has expired" },
  unauthorized: { status: 401, title: "A valid API key is needed, as Authorization: Bearer KEY" },
  invalid_signature: { status: 401, title: "The report is not shown to be the provider's" },
  forbidden: { status: 403, title: "This key may not make this call" },
  not_found: { status: 404, title: "Nothing is known under this name" },
  method_not_allowed: { status: 405, title: "This path does not take this method" },
  not_resendable: { status: 409, title: "This verification has ended: request a new one" },
  body_too_large: { status: 413, title: "The body is too large" },
  invalid_input: { status: 422, title: "The input is not valid" },
  domain_not_allowed: { status: 422, title: "Addresses at this domain are not accepted" },
  idempotency_key_reused: { status: 422, title: "This idempotency key was used for another request" },
  rate_limited: { status: 429, title: "Too many tries: wait, then try again" },
  internal_error: { status: 500, title: "Something went wrong on our side" },
  unavailable: { status: 503, title: "The service cannot answer just now: try again" },
} as const;

export type ProblemCode = keyof typeof PROBLEMS;

/** RFC 9457. */
export const problem = z.object({
  ...open({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.enum(Object.keys(PROBLEMS) as ProblemCode[]),
    detail: z.string().optional(),
    errors: z.array(z.object({ field: z.string(), message: z.string() })).optional(),
    retry_after_seconds: z.int().optional(),
  }),
  /** Why a link or code was rejected. */
  reason: z.string().optional(),
});

export type Problem = z.infer<typeof problem>;
export type FieldError = NonNullable<Problem["errors"]>[number];
