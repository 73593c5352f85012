import { z } from "zod";
import { attemptsPage, attemptsQuery, attemptsSearchBody } from "./attempts.ts";
import { batchBody, batchResults } from "./batch.ts";
import type { ProblemCode } from "./problems.ts";
import { genericReport, reportReceipt } from "./provider-events.ts";
import { MAIL_PROVIDERS } from "./states.ts";
import { addressErasure, addressErasureBody, erasure, user } from "./users.ts";
import {
  acceptance,
  cancellation,
  confirmation,
  confirmBody,
  requestBody,
  verificationStatus,
} from "./verifications.ts";

export type CallContract = {
  method: "get" | "post" | "delete";
  /** Under /api/v1, with `{name}` for a parameter. */
  path: string;
  summary: string;
  description?: string;
  /** `signature`: the caller is a mail provider, known by its own scheme. */
  key: "required" | "optional" | "signature";
  takesIdempotencyKey?: true;
  query?: z.ZodType;
  body?: z.ZodType;
  status?: 202;
  answer: z.ZodType;
  /** Beyond those that any call with a key, a body or a query can get. */
  problems?: ProblemCode[];
};

export const PATH_PARAMETERS: Record<string, z.ZodType> = {
  request_id: z.string().describe("Any request ID of the verification."),
  provider: z.enum(MAIL_PROVIDERS),
  user_id: z.string().describe("The host app's own ID of the user."),
};

/** Every call of the API, by the name that generated clients give it. */
export const CALLS: Record<string, CallContract> = {
  requestVerification: {
    method: "post",
    path: "/verifications",
    summary: "Start a verification",
    description:
      "A 202 means that the mail is durably queued. Without a key it needs POSTPROOF_PUBLIC_REQUESTS, and takes only email and locale.",
    key: "optional",
    takesIdempotencyKey: true,
    body: requestBody,
    status: 202,
    answer: acceptance,
    problems: ["idempotency_key_reused", "domain_not_allowed", "rate_limited"],
  },
  resendVerification: {
    method: "post",
    path: "/verifications/{request_id}/resend",
    summary: "Send another mail",
    description: "Gives a new request ID. A verification that expired within the last day starts afresh.",
    key: "optional",
    takesIdempotencyKey: true,
    status: 202,
    answer: acceptance,
    problems: ["not_found", "not_resendable", "invalid_input", "idempotency_key_reused", "rate_limited"],
  },
  confirmVerification: {
    method: "post",
    path: "/verifications/confirm",
    summary: "Prove the address",
    description: "Send token alone, or request_id and code. Succeeds once.",
    key: "optional",
    body: confirmBody,
    answer: confirmation,
    problems: ["invalid_or_expired", "rate_limited"],
  },
  getVerification: {
    method: "get",
    path: "/verifications/{request_id}",
    summary: "Read a verification's status",
    key: "optional",
    answer: verificationStatus,
    problems: ["not_found"],
  },
  cancelVerification: {
    method: "post",
    path: "/verifications/{request_id}/cancel",
    summary: "End a verification's links and codes",
    key: "required",
    answer: cancellation,
    problems: ["not_found"],
  },
  requestBatch: {
    method: "post",
    path: "/verifications/batch",
    summary: "Start up to 1,000 verifications",
    description:
      "Each result, in order, is an acceptance or a problem. Their mail yields to that of single requests.",
    key: "required",
    takesIdempotencyKey: true,
    body: batchBody,
    answer: batchResults,
  },
  getUser: {
    method: "get",
    path: "/users/{user_id}",
    summary: "Read the address that a user has proven last",
    key: "required",
    answer: user,
    problems: ["not_found", "invalid_input"],
  },
  eraseUser: {
    method: "delete",
    path: "/users/{user_id}",
    summary: "Erase all that is held on a user",
    description: "It succeeds for an unknown user too.",
    key: "required",
    answer: erasure,
    problems: ["invalid_input"],
  },
  eraseAddress: {
    method: "post",
    path: "/addresses/erase",
    summary: "Erase what was asked for an address without a user_id",
    key: "required",
    body: addressErasureBody,
    answer: addressErasure,
  },
  receiveProviderEvents: {
    method: "post",
    path: "/provider-events/{provider}",
    summary: "Take a mail provider's delivery, bounce and complaint reports",
    description:
      "Each provider sends its own format and signature, and is off until its secret is set. The body shown is that of generic.",
    key: "signature",
    body: genericReport,
    answer: reportReceipt,
    problems: ["not_found"],
  },
  listAttempts: {
    method: "get",
    path: "/attempts",
    summary: "Read redacted history by ID",
    description: "Give either correlation_id or request_id.",
    key: "required",
    query: attemptsQuery,
    answer: attemptsPage,
  },
  searchAttempts: {
    method: "post",
    path: "/attempts/search",
    summary: "Read redacted history by person",
    description: "Give either email or user_id.",
    key: "required",
    body: attemptsSearchBody,
    answer: attemptsPage,
  },
};
