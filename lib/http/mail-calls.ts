import type { z } from "zod";
import { type Caller, isPublic } from "../base/caller.ts";
import { userKeyOfId } from "../base/ids.ts";
import { scrub } from "../base/redact.ts";
import {
  emailField,
  idempotencyKeyField,
  MIN_PUBLIC_IDEMPOTENCY_KEY_LENGTH,
  userIdField,
} from "../contract/fields.ts";
import type { FieldError, Problem } from "../contract/problems.ts";
import { type acceptance, FIELDS_THAT_NEED_A_KEY, requestBody } from "../contract/verifications.ts";
import type { Added } from "../verifications/add-attempts.ts";
import type { DomainRefused } from "../verifications/domain-policy.ts";
import type { VerificationRequest } from "../verifications/request.ts";
import type { Resent } from "../verifications/resend.ts";
import { acceptLanguageOf } from "./call.ts";
import type { ApiCall } from "./endpoint.ts";
import { isAllowedRedirect } from "./redirect-url.ts";
import { fieldErrorsOf, invalidInput, problemReply, type Reply, refusalReply } from "./reply.ts";

export type MailReply = Reply<z.infer<typeof acceptance> | Problem>;

const NEXT_CHECK_AFTER_SECONDS = 5;

export function mailReply(result: Added | Resent | DomainRefused): MailReply {
  if (result.outcome === "domain_not_allowed") {
    return problemReply(result.outcome, {
      errors: [{ field: "email", message: "is at a domain that is not accepted" }],
    });
  }
  if (result.outcome !== "accepted") return refusalReply(result);
  return {
    status: 202,
    body: {
      status: "accepted",
      request_id: result.requestId,
      next_check_after_seconds: NEXT_CHECK_AFTER_SECONDS,
    },
  };
}

/** Reads an idempotency key, if one is given. A fault joins `errors`. */
export function readIdempotencyKey(
  given: unknown,
  caller: Caller,
  errors: FieldError[],
  field = "Idempotency-Key",
) {
  if (given == null) return undefined;
  const key = idempotencyKeyField.safeParse(given);
  if (key.error) errors.push(...fieldErrorsOf(key.error, field));
  // Without a key, whoever guesses it is given the request ID.
  else if (isPublic(caller) && key.data.length < MIN_PUBLIC_IDEMPOTENCY_KEY_LENGTH) {
    errors.push({
      field,
      message: `needs ${MIN_PUBLIC_IDEMPOTENCY_KEY_LENGTH} or more characters without an API key`,
    });
  }
  return key.data;
}

/** Answers one request for a verification. A batch gives its own way to submit its items. */
export async function answerRequest(
  call: ApiCall,
  body: unknown,
  givenKey: unknown,
  submitItem?: (request: VerificationRequest) => Promise<MailReply>,
): Promise<MailReply> {
  const { runtime, caller } = call;
  const { data: input, error } = requestBody.safeParse(body);
  const errors = error ? fieldErrorsOf(error) : [];
  const idempotencyKey = readIdempotencyKey(givenKey, caller, errors, submitItem && "idempotency_key");
  if (input && isPublic(caller)) {
    const forbidden = FIELDS_THAT_NEED_A_KEY.filter((field) => input[field] !== undefined);
    errors.push(...forbidden.map((field) => ({ field, message: "needs an API key" })));
  } else if (
    input?.redirect_url &&
    !isAllowedRedirect(input.redirect_url, runtime.settings.POSTPROOF_REDIRECT_ORIGINS)
  ) {
    errors.push({
      field: "redirect_url",
      message: "is not a plain URL on one of POSTPROOF_REDIRECT_ORIGINS",
    });
  }
  if (!input || errors.length > 0) return refuseInput(call, body, errors);

  const request = {
    caller,
    idempotencyKey,
    address: input.email,
    externalId: input.user_id,
    method: input.method,
    lifetimeSeconds: input.expires_in,
    redirectUrl: input.redirect_url,
    metadata: input.metadata,
    locale: input.locale,
    acceptLanguage: acceptLanguageOf(call),
  };
  return submitItem ? submitItem(request) : mailReply(await runtime.operations.request(request));
}

/** Keeps the refusal under whatever of the body is sound, so that a search for the person finds it. */
async function refuseInput({ runtime, caller }: ApiCall, body: unknown, errors: FieldError[]) {
  const given: { email?: unknown; user_id?: unknown } = Object(body);
  const externalId = isPublic(caller) ? undefined : userIdField.safeParse(given.user_id).data;
  const reply = invalidInput(errors);
  await runtime.operations.recordRefusal({
    caller,
    reason: "invalid_input",
    detail: scrub(reply.body.detail ?? ""),
    address: emailField.safeParse(given.email).data,
    userKey: externalId && userKeyOfId(externalId),
  });
  return reply;
}
