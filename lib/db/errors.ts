import { rootCause } from "../base/redact.ts";
import { isUnavailable, Unavailable } from "../base/unavailable.ts";

/** A statement that PostgreSQL refused. Its own message may quote a row, so only these two facts are kept. */
class StatementError extends Error {
  override name = "StatementError";
  readonly code: string;
  readonly constraint: string | undefined;

  constructor(sqlstate: string, constraint: string | undefined) {
    super(`SQLSTATE ${sqlstate}${constraint ? ` on ${constraint}` : ""}`);
    this.code = sqlstate;
    this.constraint = constraint;
  }
}

// Connection, sign-in, missing database, resources, shutdown or time-out, I/O, and a read-only server.
const SERVER_IS_AWAY = /^(08|28|3D|53|57|58|25006|25P03)/;

const COMMON_CAUSES: Record<string, string> = {
  "28P01": ", wrong user or password",
  "28000": ", this user may not connect",
  "3D000": ", no such database",
  "53300": ", too many connections",
};

export function redactDatabaseError(error: unknown): Error {
  const { code, severity, constraint } = error as { code?: string; severity?: string; constraint?: string };
  if (!severity || !code) return new Unavailable(`database: ${code ?? "connection lost or timed out"}`);
  return severity === "FATAL" || SERVER_IS_AWAY.test(code)
    ? new Unavailable(`database: SQLSTATE ${code}${COMMON_CAUSES[code] ?? ""}`)
    : new StatementError(code, constraint);
}

export function sqlstateOf(thrown: unknown): string | undefined {
  const error = rootCause(thrown);
  return error instanceof Error && error.name === "StatementError"
    ? (error as StatementError).code
    : undefined;
}

/** The label under which an error is counted as a `fault`. */
export const faultOf = (error: unknown) =>
  isUnavailable(error) || sqlstateOf(error) ? "database" : "internal";

/** A lock's time-out or a deadlock: nothing was written, and the same work may succeed in a moment. */
export const isContention = (error: unknown) => ["55P03", "40P01"].includes(sqlstateOf(error) ?? "");
