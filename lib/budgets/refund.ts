import type { Transaction } from "../db/database.ts";
import { pick, timestamp } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import type { Charge } from "./kinds.ts";
import { b } from "./windows.ts";

// A window that began after the charge never counted it. The millisecond is what a JavaScript date has cut off.
const REFUND = statement(
  { takes: { spent: recordset({ ...pick(b, "subject", "kind"), spentAt: timestamp() }) } },
  ({ spent }) => `
    merge into postproof.budgets b using (
      select place, count(*) as amount from ${spent}, lateral (
        select ctid as place, resets_at - window_seconds * interval '1 second' as began_at from postproof.budgets
        where (subject, kind) = (spent.subject, spent.kind) for update skip locked) held
      where began_at < "spentAt" + interval '1 millisecond'
      group by place
    ) due on b.ctid = due.place
    when matched and b.used <= due.amount then delete
    when matched then update set used = b.used - due.amount`,
);

/**
 * Gives back charges of earlier transactions. It costs no round trip, and waits for nothing: a window that someone
 * else changes just then keeps its count, which errs on the strict side.
 */
export function refundBudgets(tx: Transaction, refunds: { charges: Charge[]; spentAt: Date }[]) {
  const spent = refunds.flatMap(({ charges, spentAt }) =>
    charges.map(({ subject, kind }) => ({ subject, kind, spentAt })),
  );
  if (spent.length > 0) tx.write(REFUND, { spent });
}
