import type { Transaction } from "../db/database.ts";

/** Reopens every budget of these subjects. It locks their rows in the order in which spending does. */
export async function resetBudgets(tx: Transaction, subjects: string[]) {
  await tx.query(
    `delete from postproof.budgets where (subject, kind, window_seconds) in (
       select subject, kind, window_seconds from postproof.budgets where subject = any($1)
       order by subject, kind, window_seconds::text collate "C" for update)`,
    [subjects],
  );
}
