import type { Settings } from "../config/settings.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { bool, int, type RowOf } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import { type Charge, isShared, type RateLimited } from "./kinds.ts";
import {
  byWindow,
  charge,
  idOf,
  isWindow,
  LOCK_ORDER,
  namedWindow,
  useFields,
  WINDOW_END,
  windowFields,
  windowsOf,
} from "./windows.ts";

const amountFields = { ...windowFields, amount: int() };
type Amount = RowOf<typeof amountFields>;

/**
 * Declares the statement that reserves budgets. `subjectOf` is for subjects that only the database knows: it makes
 * an SQL expression for the subject from what a charge names instead. Where that is null, nothing is reserved.
 */
export const reservation = (subjectOf: (named: string) => string) =>
  statement(
    {
      takes: { wanted: recordset({ ...windowFields, waits: bool() }) },
      gives: {
        ...namedWindow,
        amount: int("max(amount)"),
        used: int("max(used) - max(amount)"),
        wait: int("max(wait)"),
      },
    },
    // `offset 0` has each subject worked out once.
    // The last select pairs rows by grouping them: a join of two sets would be a loop within a loop.
    ({ wanted }, columns) => `
      with asked as materialized (
        select subject, kind, "windowSeconds", waits, count(*) as amount
        from (select ${subjectOf("wanted.subject")} as subject, kind, "windowSeconds", waits from ${wanted} offset 0) named
        group by 1, 2, 3, 4 order by ${LOCK_ORDER}
      ), reserved as (
        insert into postproof.budgets as b (subject, kind, window_seconds, used, resets_at)
        select subject, kind, "windowSeconds", amount, ${WINDOW_END} from asked
        where case
          when subject is null then false
          when waits or (select true from postproof.budgets b where ${isWindow("asked")}) is null then true
          else (select true from postproof.budgets b where ${isWindow("asked")} for no key update skip locked) end
        on conflict (subject, kind, window_seconds) do update set
          used = excluded.used + case when b.resets_at > now() then b.used else 0 end,
          resets_at = case when b.resets_at > now() then b.resets_at else excluded.resets_at end
        returning b.subject, b.kind, b.window_seconds, ${useFields.used.sql}, ${useFields.wait.sql} as wait
      )
      select ${columns} from (
        select subject, kind, "windowSeconds", amount, null as used, null as wait from asked
        union all select subject, kind, window_seconds, null, used, wait from reserved
      ) both_sides group by subject, kind, "windowSeconds" having max(used) is not null`,
  );

const RESERVE = reservation((subject) => subject);

// A window that only refused calls touched is deleted, so that they neither start its clock nor grow the table.
const HAND_BACK = statement(
  { takes: { unspent: recordset(amountFields) } },
  ({ unspent }) => `
    merge into postproof.budgets b using ${unspent} on ${isWindow("unspent")}
    when matched and b.used = unspent.amount then delete
    when matched then update set used = b.used - unspent.amount`,
);

/** Charges each call in turn, for all of its budgets or for none, and hands back the rest. It costs no round trip. */
export type Spend = (calls: Charge[][]) => (RateLimited | Locked | undefined)[];

/**
 * Takes all that a set may need, before it is known which of its calls will go ahead. The result must be called, once.
 * A row that someone else holds is left out, and its calls are `LOCKED`, unless it is one that many callers share.
 */
export async function reserveBudgets(
  settings: Settings,
  tx: Transaction,
  charges: Charge[],
  reserve = RESERVE,
): Promise<Spend> {
  const wanted = windowsOf(settings, charges).map(({ subject, kind, windowSeconds }) => ({
    subject,
    kind,
    windowSeconds,
    waits: isShared(kind),
  }));
  const rows = wanted.length > 0 ? await tx.run(reserve, { wanted }) : [];
  return (calls) => {
    const uses = byWindow(rows.map((row) => ({ ...row, reservedUpTo: row.used + row.amount })));
    const answers = calls.map((call) => charge(windowsOf(settings, call), uses));
    const unspent: Amount[] = [];
    for (const { subject, kind, windowSeconds, used, reservedUpTo } of uses.values()) {
      if (used < reservedUpTo) unspent.push({ subject, kind, windowSeconds, amount: reservedUpTo - used });
    }
    if (unspent.length > 0) tx.write(HAND_BACK, { unspent });
    return answers;
  };
}

/** Charges one call. It is for shared budgets, whose rows are waited for. */
export async function spendBudgets(settings: Settings, tx: Transaction, charges: Charge[]) {
  const [answer] = (await reserveBudgets(settings, tx, charges))([charges]);
  if (answer === LOCKED) throw new Error("a budget that is not shared was spent outside a set");
  return answer;
}

/** Undoes charges that were spent a moment ago. */
export function handBack(settings: Settings, tx: Transaction, charges: Charge[]) {
  const unspent = new Map<string, Amount>();
  for (const { subject, kind, windowSeconds } of windowsOf(settings, charges)) {
    const id = idOf({ subject, kind, windowSeconds });
    unspent.set(id, { subject, kind, windowSeconds, amount: 1 + (unspent.get(id)?.amount ?? 0) });
  }
  if (unspent.size > 0) tx.write(HAND_BACK, { unspent: [...unspent.values()] });
}
