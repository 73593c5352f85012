import type { z } from "zod";
import { type FieldError, PROBLEMS, type Problem, type ProblemCode } from "../contract/problems.ts";

/** An answer of the API, before it becomes a `Response` or one result of a batch. */
export type Reply<Body = unknown, Status = number> = {
  status: Status;
  body: Body;
  /** Given where the body is ready text, and no JSON. */
  contentType?: string;
  /** The app that it tells of, where a public caller may get it. */
  app?: string;
  /** Set by `route`: the call has passed every check, and this is its handler's answer. */
  isHandled?: true;
};

export type ProblemReply<Code extends ProblemCode> = Reply<Problem & { code: Code }>;

export const ok = <Body>(body: Body): Reply<Body, 200> => ({ status: 200, body });

export const ofApp = <Some extends Reply>(reply: Some, target?: { app: string }): Some => ({
  ...reply,
  app: target?.app,
});

export function problemReply<Code extends ProblemCode>(
  code: Code,
  more: Omit<Partial<Problem>, "code"> = {},
): ProblemReply<Code> {
  const { status, title } = PROBLEMS[code];
  return { status, body: { type: `urn:postproof:problem:${code}`, title, status, code, ...more } };
}

export const faultReply = (code: "unavailable" | "internal_error") =>
  problemReply(code, code === "unavailable" ? { retry_after_seconds: 1 } : {});

/** The one place where an operation's refusal becomes HTTP. */
export function refusalReply<Code extends ProblemCode>(refusal: {
  outcome: Code;
  retryAfterSeconds?: number;
  budget?: string;
}) {
  const { outcome, retryAfterSeconds, budget } = refusal;
  const detail =
    budget === "bulk_mail" ? "The route's cap lets no more mail of batches leave in time" : undefined;
  return problemReply(
    outcome,
    retryAfterSeconds === undefined ? {} : { retry_after_seconds: retryAfterSeconds, detail },
  );
}

// Bounds the answer to a body that is wrong everywhere.
const MAX_FIELD_ERRORS = 20;
const MAX_FIELD_NAME_LENGTH = 100;

export function invalidInput(all: FieldError[]) {
  const errors = all
    .slice(0, MAX_FIELD_ERRORS)
    .map(({ field, message }) => ({ field: field.slice(0, MAX_FIELD_NAME_LENGTH).toWellFormed(), message }));
  const detail = errors.map(({ field, message }) => `${field} ${message}`).join("; ");
  return problemReply("invalid_input", { detail, errors });
}

export function fieldErrorsOf(error: z.ZodError, whole = "body"): FieldError[] {
  return error.issues.flatMap((issue) => {
    if (issue.code === "unrecognized_keys") {
      return issue.keys.map((key) => ({
        field: [...issue.path, key].join("."),
        message: "is not a known field",
      }));
    }
    const isNoObject = issue.code === "invalid_type" && issue.expected === "object";
    return {
      field: issue.path.join(".") || whole,
      message: isNoObject ? "must be an object" : issue.message,
    };
  });
}

export function headersOf({ status, body, contentType }: Reply): Record<string, string> {
  const headers: Record<string, string> = {
    "content-type": contentType ?? (status < 400 ? "application/json" : "application/problem+json"),
    "cache-control": "no-store",
  };
  const wait = status >= 400 && (body as Problem).retry_after_seconds;
  if (wait) headers["retry-after"] = String(wait);
  if (status === 401) headers["www-authenticate"] = "Bearer";
  // The rest of the body is never read, so the connection cannot carry another request.
  if (status === 413) headers.connection = "close";
  return headers;
}
