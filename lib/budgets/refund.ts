import type { Settings } from "../config/settings.ts";
import type { Transaction } from "../db/database.ts";
import { timestamp } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import type { Charge } from "./kinds.ts";
import { isWindow, windowFields, windowsOf } from "./windows.ts";

// A window that began after the charge never counted it. The millisecond is what a JavaScript date has cut off.
const REFUND = statement(
  { takes: { spent: recordset({ ...windowFields, spentAt: timestamp() }) } },
  ({ spent }) => `
    merge into postproof.budgets b using (
      select subject, kind, "windowSeconds", count(*) as amount from ${spent},
      lateral (select resets_at from postproof.budgets b where ${isWindow("spent")} for update skip locked) held
      where resets_at - "windowSeconds" * interval '1 second' < "spentAt" + interval '1 millisecond'
      group by 1, 2, 3
    ) due on ${isWindow("due")}
    when matched and b.used <= due.amount then delete
    when matched then update set used = b.used - due.amount`,
);

/**
 * Gives back charges of earlier transactions. It costs no round trip, and waits for nothing: a window that someone
 * else holds just then keeps its count, which errs on the strict side.
 */
export function refundBudgets(
  settings: Settings,
  tx: Transaction,
  refunds: { charges: Charge[]; spentAt: Date }[],
) {
  const spent = refunds.flatMap(({ charges, spentAt }) =>
    windowsOf(settings, charges).map(({ subject, kind, windowSeconds }) => ({
      subject,
      kind,
      windowSeconds,
      spentAt,
    })),
  );
  if (spent.length > 0) tx.write(REFUND, { spent });
}
