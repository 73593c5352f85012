import { z } from "zod";
import { attemptsPage, attemptsQuery, attemptsSearchBody } from "./attempts.ts";
import { batchBody, batchEnvelope, batchResults } from "./batch.ts";
import { type CallContract, MAX_BULK_BODY_BYTES } from "./call-contract.ts";
import { userIdText } from "./fields.ts";
import { genericReport, reportReceipt } from "./provider-events.ts";
import { MAIL_PROVIDERS } from "./states.ts";
import { addressErasure, addressErasureBody, erasure, user, userBody } from "./users.ts";
import {
  acceptance,
  cancellation,
  confirmation,
  confirmBody,
  requestBody,
  verificationStatus,
} from "./verifications.ts";

const PATH_PARAMETERS: Record<string, z.ZodType<string>> = {
  request_id: z.string().describe("Any request ID of the verification."),
  // The names are listed but not checked here: an unknown one gets a 404, like a provider that is off.
  provider: z.string().meta({ enum: [...MAIL_PROVIDERS] }),
  user_id: z.string().describe("The host app's own ID of the user.").pipe(userIdText),
};

/** Every call of the API, by the name that generated clients give it. */
export const CALLS = {
  requestVerification: {
    method: "POST",
    path: "/verifications",
    summary: "Start a verification",
    description:
      "A 202 means that the mail is durably queued. Without a key it needs POSTPROOF_PUBLIC_REQUESTS, and takes only email, locale and app.",
    auth: "optional",
    scope: "verify",
    needsPublicRequests: true,
    perIp: "request_per_ip",
    takesIdempotencyKey: true,
    body: requestBody,
    status: 202,
    response: acceptance,
    problems: ["idempotency_key_reused", "domain_not_allowed", "rate_limited"],
  },
  resendVerification: {
    method: "POST",
    path: "/verifications/{request_id}/resend",
    summary: "Send another mail",
    description: "Gives a new request ID. A verification that expired within the last week starts afresh.",
    auth: "optional",
    scope: "verify",
    perIp: "request_per_ip",
    takesIdempotencyKey: true,
    status: 202,
    response: acceptance,
    problems: [
      "not_found",
      "not_resendable",
      "invalid_input",
      "domain_not_allowed",
      "idempotency_key_reused",
      "rate_limited",
    ],
  },
  confirmVerification: {
    method: "POST",
    path: "/verifications/confirm",
    summary: "Prove the address",
    description:
      "Send token alone, or code with request_id. With a key, email or user_id can stand for request_id. Succeeds once.",
    auth: "optional",
    scope: "verify",
    perIp: "confirm_per_ip",
    isCountedByHandler: true,
    body: confirmBody,
    response: confirmation,
    problems: ["invalid_or_expired", "rate_limited"],
  },
  getVerification: {
    method: "GET",
    path: "/verifications/{request_id}",
    summary: "Read a verification's status",
    auth: "optional",
    scope: "verify",
    response: verificationStatus,
    problems: ["not_found"],
  },
  cancelVerification: {
    method: "POST",
    path: "/verifications/{request_id}/cancel",
    summary: "End a verification's links and codes",
    auth: "required",
    scope: "verify",
    response: cancellation,
    problems: ["not_found"],
  },
  requestBatch: {
    method: "POST",
    path: "/verifications/batch",
    summary: "Start up to 1,000 verifications",
    description:
      "Each result, in order, is an acceptance or a problem. Their mail yields to that of single requests.",
    auth: "required",
    scope: "verify",
    takesIdempotencyKey: true,
    body: batchBody,
    envelope: batchEnvelope,
    maxBodyBytes: MAX_BULK_BODY_BYTES,
    // A batch takes well under a second, but may wait behind others.
    deadlineMs: 20_000,
    response: batchResults,
  },
  getUser: {
    method: "GET",
    path: "/users/{user_id}",
    summary: "Read the address that a user has proven last",
    auth: "required",
    scope: "verify",
    response: user,
    problems: ["not_found", "invalid_input"],
  },
  setUser: {
    method: "PUT",
    path: "/users/{user_id}",
    summary: "Set a user's address without a proof",
    description: "It ends the user's open verifications, and sends no mail and no webhook.",
    auth: "required",
    scope: "verify",
    body: userBody,
    response: user,
  },
  eraseUser: {
    method: "DELETE",
    path: "/users/{user_id}",
    summary: "Erase all that is held on a user",
    description: "It succeeds for an unknown user too.",
    auth: "required",
    scope: "erase",
    response: erasure,
    problems: ["invalid_input"],
  },
  eraseAddress: {
    method: "POST",
    path: "/addresses/erase",
    summary: "Erase what was asked for an address without a user_id",
    auth: "required",
    scope: "erase",
    body: addressErasureBody,
    response: addressErasure,
  },
  receiveProviderEvents: {
    method: "POST",
    path: "/provider-events/{provider}",
    summary: "Take a mail provider's delivery, bounce and complaint reports",
    description:
      "Each provider sends its own format and signature, and is off until its secret is set. The body shown is that of generic.",
    auth: "signature",
    body: genericReport,
    maxBodyBytes: MAX_BULK_BODY_BYTES,
    response: reportReceipt,
    problems: ["not_found"],
  },
  listAttempts: {
    method: "GET",
    path: "/attempts",
    summary: "Read redacted history by ID",
    description: "Give either correlation_id or request_id.",
    auth: "required",
    scope: "history",
    query: attemptsQuery,
    response: attemptsPage,
  },
  searchAttempts: {
    method: "POST",
    path: "/attempts/search",
    summary: "Read redacted history by person",
    description: "Give either email or user_id.",
    auth: "required",
    scope: "history",
    body: attemptsSearchBody,
    response: attemptsPage,
  },
} as const satisfies Record<string, CallContract>;

/** The name and schema of each parameter in a call's path. */
export const parametersIn = (path: string) =>
  Object.entries(PATH_PARAMETERS).filter(([name]) => path.includes(`{${name}}`));
