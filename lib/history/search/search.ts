import type { AppScope } from "../../base/caller.ts";
import { OperatorError } from "../../base/operator-error.ts";
import { parseDuration } from "../../config/limits.ts";
import type { SearchInput } from "../../contract/console.ts";
import type { Installation } from "../installation.ts";
import { readAttempts } from "../read-attempts.ts";
import { type AttemptView, readRefusalViews, viewOf } from "../views.ts";
import { findPage } from "./find.ts";
import type { Refusal } from "./refusals.ts";
import { parseDomain, type Term, type TermKind, termsOf } from "./terms.ts";

const PAGE_SIZE = 50;

export type Row = Omit<AttemptView, "events" | "outbox"> & { tries: number };
export type Found = Awaited<ReturnType<typeof search>>;

/** A page of redacted attempts, newest first, and with the first page the calls that were turned away. */
export async function search(
  { db, settings }: Installation,
  apps: AppScope,
  { q, last, ...filters }: SearchInput,
  size = PAGE_SIZE,
) {
  const terms = q?.trim() ? termsOf(q, apps) : undefined;
  const domain = filters.domain && parseDomain(filters.domain);
  if (filters.domain && !domain)
    throw new OperatorError("The domain filter takes a name such as example.com.");
  const lastSeconds = last && parseDuration(last);
  const isPlain = !last && !Object.values(filters).some(Boolean);
  return db.transaction(async (tx) => {
    const [{ ids, matched, next_cursor }, refusals] = await Promise.all([
      findPage(tx, {
        ...filters,
        apps,
        skipsApps: apps.length < settings.apps.size,
        terms,
        domain,
        lastSeconds,
        order: "newest first",
        size,
      }),
      terms && isPlain ? readRefusalViews(tx, apps, terms) : [],
    ]);
    const entries = new Map(
      (await readAttempts(tx, settings, apps, ids)).map((entry) => [entry.id, viewOf(entry)]),
    );
    const rows = ids
      .flatMap((id) => entries.get(id) ?? [])
      .map(({ events, outbox, ...attempt }): Row => ({ ...attempt, tries: outbox.tries }));
    return { rows, refusals, matched, share: shareOf(matched[0], rows[0], refusals[0], terms), next_cursor };
  });
}

/** A search that finds the same and is safe in a URL and in the audit log, whatever was typed. */
function shareOf(kind: TermKind | undefined, row?: Row, refusal?: Refusal, terms?: Term[]): string | null {
  if (!kind || !row) return refusal?.correlation_id ?? null;
  if (kind === "address" || kind === "same address") return `address:${row.id}`;
  if (kind === "user ID" || kind === "same user") return `user:${row.id}`;
  if (kind === "request ID" || kind === "verification ID") return row.verification_id;
  if (kind !== "domain" && kind !== "correlation ID") return row.id;
  const typed = terms?.find((term) => term.kind === kind)?.value;
  return typed && !/req_/i.test(typed) ? typed : row.id;
}
