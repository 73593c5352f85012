import type { Database, Transaction } from "./database.ts";
import { sqlstateOf } from "./errors.ts";
import { statement } from "./statement.ts";

// A set skips the users and budgets that someone else holds. Any other lock it meets is a surprise, such as a row
// that another session has inserted and not committed. It gives up soon, so that the batcher can set that call apart.
const GIVE_UP_SOON = statement({}, () => "set local lock_timeout = '200ms'");
// Commits that wake the worker take turns, so on a slow disk each waits for the others.
const WAIT_TO_COMMIT = statement({}, () => "set local lock_timeout = '1s'");

/** The transaction of a batcher's set. It `waits` if its calls queue for a row that many callers share. */
export function inSet<T>(
  db: Database,
  { waits }: { waits: boolean },
  work: (tx: Transaction) => Promise<T>,
): Promise<T> {
  if (waits) return db.transaction(work);
  return db.transaction(async (tx) => {
    tx.write(GIVE_UP_SOON, {});
    const result = await work(tx);
    tx.write(WAIT_TO_COMMIT, {});
    return result;
  });
}

/** Returned from a transaction, it lets a statement leave with the COMMIT. Its rows are there once that has succeeded. */
export function withCommit<Rows>(rows: Promise<Rows>) {
  // The transaction throws this failure itself.
  rows.catch(() => {});
  return { rows };
}

/**
 * An SQL condition that fails its statement, and so the transaction, where `condition` is false. A statement that
 * leaves with the COMMIT has no other way to stop it, and plain SQL has no other way to raise an error.
 */
export const orRollBack = (condition: string) => `1 / (${condition})::int = 1`;

const DIVISION_BY_ZERO = "22012";

export const isRolledBack = (error: unknown) => sqlstateOf(error) === DIVISION_BY_ZERO;
