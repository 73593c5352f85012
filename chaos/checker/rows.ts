import { linesOf } from "./files.ts";
import { FILES } from "./history.ts";

// All that the checker knows of the product's tables: the columns that the rules read, and where the dump has them.
// Times are ISO text in UTC.

export type User = { id: number; external_id: string | null };

export type Verification = {
  id: string;
  user_id: number;
  app: string;
  /** As the API has it, or `notice` for the mail that tells a former address of a change. */
  purpose: string;
  email: string;
  address_key: string;
  state: string;
  lifetime_seconds: number;
  begun_with_key: boolean;
};

export type Attempt = {
  id: string;
  verification_id: string;
  user_id: number;
  attempt_number: number;
  request_id: string;
  correlation_id: string;
  seed: string | null;
  status: string;
  reason: string | null;
};

export type OutboxRow = {
  aggregate_id: string;
  payload: unknown;
  lease_owner: string | null;
  tries: number;
  sent_at: string | null;
};

export type Event = {
  id: number;
  attempt_id: string;
  type: string;
  at: string;
  reason: string | null;
  detail: string | null;
  route: string | null;
};

export type Suppression = { address_key: string };

type Budget = { subject: string; windows: { kind: string; used: number }[] };

/** A row of `witness.sql`. One user's writes take turns, so among them `id` is the order of commits. */
export type Write = {
  id: number;
  tx: number;
  tx_began: string;
  at: string;
  kind: "attempt" | "outbox" | "job" | "move" | "lease" | "closing" | "address";
  /** A closing names a verification instead, and a write of an address its user. */
  attempt_id: string | null;
  verification_id: string | null;
  user_id: number | null;
  before: string | null;
  after: string | null;
  expires_at: string | null;
};

/** The lines of the dump that exist to hold an address. */
export const HOLDS_ADDRESSES = /^\{"table" : "postproof\.(users|verifications)"/;

const byId = (a: { id: number }, b: { id: number }) => a.id - b.id;
const byTime = (a: Event, b: Event) => Number(a.at > b.at) - Number(a.at < b.at) || byId(a, b);

export async function readTables(folder: string) {
  const tables = new Map<string, unknown[]>();
  for await (const line of linesOf(folder, FILES.dump)) {
    const { table, row } = JSON.parse(line);
    if (!tables.has(table)) tables.set(table, []);
    // An app other than `default` stores it behind its name.
    row.correlation_id &&= row.correlation_id.split("/").at(-1);
    // As a budget spells it.
    row.address_key &&= row.address_key.replaceAll("-", "");
    tables.get(table)?.push(row);
  }
  const rowsOf = <Row>(table: string) => (tables.get(table) ?? []) as Row[];
  return {
    users: rowsOf<User>("postproof.users"),
    verifications: rowsOf<Verification>("postproof.verifications"),
    attempts: rowsOf<Attempt>("postproof.verification_attempts"),
    outbox: rowsOf<OutboxRow>("postproof.email_outbox"),
    events: rowsOf<Event>("postproof.history").sort(byTime),
    budgets: rowsOf<Budget>("postproof.budgets").flatMap(({ subject, windows }) =>
      windows.map((window) => ({ subject, ...window })),
    ),
    suppressions: rowsOf<Suppression>("postproof.suppressions"),
    writes: rowsOf<Write>("witness.writes").sort(byId),
  };
}
