import type { Problem, ProblemCode } from "./types.ts";

/** Postproof answered, and said no. Switch on `code`. */
export class PostproofError extends Error {
  override readonly name = "PostproofError";
  readonly code: ProblemCode;
  readonly status: number;
  readonly problem: Problem;
  /** Finds the call in the console and the logs. */
  readonly correlationId: string;
  readonly retryAfterSeconds: number | undefined;

  constructor(problem: Problem, correlationId: string, retryAfterSeconds?: number) {
    super(`${problem.status} ${problem.code}: ${problem.detail ?? problem.title}`);
    this.code = problem.code;
    this.status = problem.status;
    this.problem = problem;
    this.correlationId = correlationId;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

/** No answer of Postproof's came: a network fault, a time-out or a proxy's page. The call may have worked. */
export class PostproofConnectionError extends Error {
  override readonly name = "PostproofConnectionError";
}

/** A webhook whose signature or age is wrong. Answer 400 and do nothing. */
export class WebhookError extends Error {
  override readonly name = "WebhookError";
}
