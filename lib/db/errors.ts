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

/** The cause lies with the server or the way to it, so a stack trace would only hide it. */
export class DatabaseUnavailable extends Unavailable {
  readonly sqlstate: string | undefined;
  /** What the operator must change, where that is known. */
  readonly advice: string | undefined;

  constructor(cause: string, { sqlstate, advice }: { sqlstate?: string; advice?: string } = {}) {
    super(`database: ${cause}${advice ? `. ${advice}` : ""}`);
    this.stack = this.message;
    this.sqlstate = sqlstate;
    this.advice = advice;
  }
}

export const READ_ONLY = "25006";
export const DENIED = "42501";

// Connection, sign-in, missing database, resources, shutdown or time-out, I/O, and a read-only server.
const SERVER_IS_AWAY = /^(08|28|3D|53|57|58|25006|25P03)/;

const COMMON_CAUSES: Record<string, string> = {
  [READ_ONLY]: ", the server is read-only",
  "28P01": ", wrong user or password",
  "28000": ", this user may not connect",
  "3D000": ", no such database",
  "53100": ", the disk is full",
  "53300": ", too many connections",
  "57014": ", a statement took too long",
};

// Matched against an error's code and message. The first that fits is given.
const TLS_ADVICE: [RegExp, string][] = [
  [/ALTNAME/, "Put the host that the certificate names into DATABASE_URL, or use sslmode=verify-ca."],
  [/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, "Renew the server's certificate, or check this machine's clock."],
  [
    /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|CERT_SIGNATURE/,
    "Add sslrootcert=FILE to DATABASE_URL, with the certificate of the authority that signed the server's.",
  ],
  [/channel binding/, "It needs TLS and scram-sha-256. Or take channel_binding=require out of DATABASE_URL."],
  [/does not support SSL/, "Turn TLS on in PostgreSQL, or put sslmode=disable into DATABASE_URL."],
  [
    /ERR_(SSL|TLS|OSSL)_|SSL routines|an SSL connection|before secure TLS/,
    "Check the server's TLS, and sslcert and sslkey in DATABASE_URL. To connect without TLS, put sslmode=disable there.",
  ],
];

// How PostgreSQL, PgBouncer and hosted proxies turn away a connection without TLS.
const WANTS_TLS = /no encryption|SSL (connection is )?required|connection is insecure/i;

export function redactDatabaseError(error: unknown): Error {
  const { code, severity, constraint, message = "" } = error as Partial<Record<string, string>>;
  if (!severity || !code) {
    const advice = TLS_ADVICE.find(([pattern]) => pattern.test(`${code} ${message}`))?.[1];
    if (advice) return new DatabaseUnavailable(`TLS failed (${message.split(";")[0]})`, { advice });
    return new DatabaseUnavailable(code ?? "connection lost or timed out");
  }
  // Its message names a database, schema or table, and never a row.
  if (code === DENIED) {
    const advice =
      severity === "FATAL" ? "As its owner, run: GRANT CONNECT ON DATABASE name TO role;" : undefined;
    return new DatabaseUnavailable(message, { sqlstate: code, advice });
  }
  if (severity !== "FATAL" && !SERVER_IS_AWAY.test(code)) return new StatementError(code, constraint);
  if (WANTS_TLS.test(message)) {
    return new DatabaseUnavailable("the server refuses this connection, which has no TLS", {
      sqlstate: code,
      advice:
        "Add sslmode=require to DATABASE_URL. If that fails too, allow this host and role in pg_hba.conf.",
    });
  }
  if (/pg_hba\.conf.*SSL encryption/.test(message)) {
    return new DatabaseUnavailable("the server refuses this connection, which has TLS", {
      sqlstate: code,
      advice:
        "Allow this host and role in pg_hba.conf. If its line is hostnossl, put sslmode=disable into DATABASE_URL.",
    });
  }
  return new DatabaseUnavailable(`SQLSTATE ${code}${COMMON_CAUSES[code] ?? ""}`, { sqlstate: code });
}

/** The SQLSTATE of a statement that was refused for a fault of its own. */
export function sqlstateOf(thrown: unknown): string | undefined {
  const error = rootCause(thrown);
  return error instanceof Error && error.name === "StatementError"
    ? (error as StatementError).code
    : undefined;
}

/** The label under which an error is counted as a `fault`. */
export const faultOf = (error: unknown) =>
  isUnavailable(error) || sqlstateOf(error) ? "database" : "internal";

/** Another transaction added the same budget row first. The next try finds it. */
export const isBudgetRace = (error: unknown) =>
  (rootCause(error) as Partial<StatementError> | undefined)?.constraint === "budgets_pkey";

/** A lock's time-out, a deadlock or such a race: nothing was written, and the same work may succeed in a moment. */
export const isContention = (error: unknown) =>
  ["55P03", "40P01"].includes(sqlstateOf(error) ?? "") || isBudgetRace(error);
