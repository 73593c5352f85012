import type { Transaction } from "../db/database.ts";
import { listOf, timestamp } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import { byRow, type Charge } from "./kinds.ts";
import { gathered, isRow, OPEN_WINDOWS, rowFields, win } from "./rows.ts";

// A window that began after the charge never counted it. A millisecond is added, since JavaScript dates drop microseconds.
const REFUND = statement(
  { takes: { spent: recordset({ ...rowFields, kinds: listOf(win.kind), times: listOf(timestamp()) }) } },
  ({ spent }) => `
    merge into postproof.budgets b using (
      select place, rest.* from ${spent},
      lateral (select ctid as place, windows from postproof.budgets b where ${isRow("spent")} for update skip locked) b,
      lateral (select ${gathered()} from (
        select kind, seconds, resets_at, used - (
          select count(*) from unnest(kinds, times) as charge(kind, at) where charge.kind = win.kind
            and win.resets_at - win.seconds * interval '1 second' < charge.at + interval '1 millisecond') as used
        from ${OPEN_WINDOWS} win offset 0) refunded) rest
    ) rest on b.ctid = rest.place
    when matched and rest.windows = '{}' then delete
    when matched then update set windows = rest.windows, resets_at = rest.resets_at`,
);

/**
 * Gives back charges of earlier transactions. It costs no round trip, and waits for nothing: a row that someone
 * else changes just then keeps its count, which errs on the strict side.
 */
export function refundBudgets(tx: Transaction, refunds: { charges: Charge[]; spentAt: Date }[]) {
  const all = refunds.flatMap(({ charges, spentAt }) => charges.map((charge) => ({ ...charge, spentAt })));
  const spent = byRow(all).map(({ subject, family, charges }) => ({
    subject,
    family,
    kinds: charges.map(({ kind }) => kind),
    times: charges.map(({ spentAt }) => spentAt),
  }));
  if (spent.length > 0) tx.write(REFUND, { spent });
}
