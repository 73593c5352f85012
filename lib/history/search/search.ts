import type { SearchInput } from "../../contract/console.ts";
import type { Database, Transaction } from "../../db/database.ts";
import { readAttempts } from "../read-attempts.ts";
import { type RefusalView, readRefusals } from "../refusals.ts";
import { type AttemptView, viewOf } from "../views.ts";
import { findPage } from "./find.ts";
import { SOURCES, withParameter } from "./sources.ts";
import { type Term, type TermKind, termsOf } from "./terms.ts";

const PAGE_SIZE = 50;

export type Row = Omit<AttemptView, "events" | "outbox"> & { tries: number };
export type Found = Awaited<ReturnType<typeof search>>;

/** A page of redacted attempts, newest first, and with the first page the calls that were turned away. */
export function search(db: Database, input: SearchInput, size = PAGE_SIZE) {
  const terms = input.q?.trim() ? termsOf(input.q) : undefined;
  const isPlain = Object.entries(input).every(([name, value]) => name === "q" || !value);
  return db.transaction(async (tx) => {
    const [{ ids, matched, next_cursor }, refusals] = await Promise.all([
      findPage(tx, terms, input, size),
      terms && isPlain ? refusalsOf(tx, terms) : [],
    ]);
    const entries = new Map((await readAttempts(tx, ids)).map((entry) => [entry.id, viewOf(entry)]));
    const rows = ids
      .flatMap((id) => entries.get(id) ?? [])
      .map(({ events, outbox, ...attempt }): Row => ({ ...attempt, tries: outbox.tries }));
    return { rows, refusals, matched, share: shareOf(matched[0], rows[0], refusals[0], terms), next_cursor };
  });
}

async function refusalsOf(tx: Transaction, terms: Term[]) {
  const lists = await Promise.all(
    terms.map(({ kind, value }) => {
      const condition = SOURCES[kind].refusals;
      return condition ? readRefusals(tx, withParameter(condition, 1), value) : [];
    }),
  );
  const distinct = new Map(lists.flat().map((refusal) => [refusal.id, refusal]));
  return [...distinct.values()].sort((a, b) => b.at.localeCompare(a.at));
}

/** A search that finds the same and is safe in a URL and in the audit log, whatever was typed. */
function shareOf(
  kind: TermKind | undefined,
  row?: Row,
  refusal?: RefusalView,
  terms?: Term[],
): string | null {
  if (!kind || !row) return refusal?.correlation_id ?? null;
  if (kind === "address" || kind === "same address") return `address:${row.id}`;
  if (kind === "user ID" || kind === "same user") return `user:${row.id}`;
  if (kind === "request ID" || kind === "verification ID") return row.verification_id;
  if (kind !== "domain" && kind !== "correlation ID") return row.id;
  const typed = terms?.find((term) => term.kind === kind)?.value;
  return typed && !/req_/i.test(typed) ? typed : row.id;
}
