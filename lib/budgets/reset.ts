import type { Transaction } from "../db/database.ts";
import { listOf } from "../db/fields.ts";
import { statement } from "../db/statement.ts";
import { b, isRow, LOCK_ORDER } from "./rows.ts";

const DELETE = statement(
  { takes: { subjects: listOf(b.subject) } },
  ({ subjects }) => `
    with doomed as materialized (
      select subject, family from postproof.budgets where subject = any(${subjects}) order by ${LOCK_ORDER} for update
    )
    delete from postproof.budgets b using doomed where ${isRow("doomed")}`,
);

/** Reopens every budget of these subjects, and leaves no row of them. */
export async function resetBudgets(tx: Transaction, subjects: string[]) {
  await tx.run(DELETE, { subjects });
}
