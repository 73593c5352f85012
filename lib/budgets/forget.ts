import type { Transaction } from "../db/database.ts";

/** Deletes the budgets of these subjects. It locks them in the order in which they are spent. */
export async function forgetBudgets(tx: Transaction, subjects: string[]) {
  await tx.query(
    `with doomed as materialized (
       select subject, kind, window_seconds from postproof.budgets
       where subject = any($1)
       order by subject, kind, window_seconds::text collate "C" for update
     )
     delete from postproof.budgets b using doomed d
     where (b.subject, b.kind, b.window_seconds) = (d.subject, d.kind, d.window_seconds)`,
    [subjects],
  );
}
