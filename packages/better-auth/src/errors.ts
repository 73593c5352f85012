import type { AuthContext } from "better-auth";
import { APIError } from "better-auth/api";
import { PostproofConnectionError, PostproofError, type ProblemCode } from "../../client/src/index.ts";
import { type ErrorCode, POSTPROOF_ERROR_CODES } from "./error-codes.ts";

const STATUSES = {
  VERIFICATION_UNAVAILABLE: "SERVICE_UNAVAILABLE",
  TOO_MANY_EMAILS: "TOO_MANY_REQUESTS",
  INVALID_CODE: "BAD_REQUEST",
  NOTHING_TO_VERIFY: "UNAUTHORIZED",
  VERIFIED_EMAIL_REQUIRED: "FORBIDDEN",
  EMAIL_CHANGE_REFUSED: "CONFLICT",
  VERIFICATION_OUTDATED: "CONFLICT",
  REVERIFICATION_REQUIRED: "FORBIDDEN",
} as const satisfies Record<ErrorCode, string>;

export const refusal = (code: ErrorCode, more?: object) =>
  new APIError(STATUSES[code], { ...POSTPROOF_ERROR_CODES[code], ...more });

export const isProblem = (error: unknown, ...codes: ProblemCode[]): error is PostproofError =>
  error instanceof PostproofError && codes.includes(error.code);

export const isFromPostproof = (error: unknown) =>
  error instanceof PostproofError || error instanceof PostproofConnectionError;

/** For `catch`: an unknown user or request gives `undefined`. */
export function unlessNotFound(error: unknown): undefined {
  if (!isProblem(error, "not_found")) throw error;
}

export function logFailure(auth: AuthContext, what: string, error: unknown) {
  const reference = error instanceof PostproofError ? ` (correlation ID ${error.correlationId})` : "";
  auth.logger.error(`Postproof: ${what}. ${error instanceof Error ? error.message : error}${reference}`);
}

/** Tells the caller that Postproof failed, and the log why. */
export async function orUnavailable<Result>(auth: AuthContext, work: () => Promise<Result>) {
  try {
    return await work();
  } catch (error) {
    if (!isFromPostproof(error)) throw error;
    logFailure(auth, "a call failed", error);
    throw refusal("VERIFICATION_UNAVAILABLE");
  }
}
