import type { Database, Transaction } from "./database.ts";
import { sqlstateOf } from "./errors.ts";

/** The transaction of a batcher's set. It `waits` if its calls queue for a row that many callers share. */
export const inSet = <T>(
  db: Database,
  { waits }: { waits: boolean },
  work: (tx: Transaction) => Promise<T>,
) => db.transaction(work, waits ? "byKey" : "inSet");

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
