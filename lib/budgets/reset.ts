import type { Transaction } from "../db/database.ts";
import { columnsOf, listOf } from "../db/fields.ts";
import { budgets } from "../db/schema/budgets.ts";
import { statement } from "../db/statement.ts";

const DELETE = statement(
  { takes: { subjects: listOf(columnsOf(budgets).subject) } },
  ({ subjects }) => `
    with doomed as materialized (
      select subject, kind, window_seconds from postproof.budgets where subject = any(${subjects})
      order by subject, kind, window_seconds::text collate "C" for update
    )
    delete from postproof.budgets b using doomed d
    where (b.subject, b.kind, b.window_seconds) = (d.subject, d.kind, d.window_seconds)`,
);

/** Reopens every budget of these subjects, and leaves no row of them. It locks in the order in which spending does. */
export async function resetBudgets(tx: Transaction, subjects: string[]) {
  await tx.run(DELETE, { subjects });
}
