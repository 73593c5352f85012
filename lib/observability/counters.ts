import { durationLabel } from "../base/durations.ts";
import type { Database } from "../db/database.ts";
import { columnsOf, float, pick, type RowOf } from "../db/fields.ts";
import { counterTotals } from "../db/schema/history.ts";
import { recordset, statement } from "../db/statement.ts";

export type Counters = {
  /** `label` must come from a small, closed set. */
  add(name: string, label?: string, amount?: number): void;
  /** Counts a duration under its bound, and adds it to the sum of its kind. */
  addDuration(name: string, seconds: number): void;
  flush(): Promise<void>;
};

/** The name of the counter that sums the durations counted under `name`. */
export const millisecondsOf = (name: string) => `${name}_sum_ms`;

const counterFields = { ...pick(columnsOf(counterTotals), "name", "label"), amount: float() };
type Counter = RowOf<typeof counterFields>;

const ADD = statement(
  { takes: { due: recordset(counterFields) } },
  ({ due }) => `
    with sorted as (
      select name, label, amount from ${due} order by name, label
    ), totals as (
      insert into postproof.tally_totals as t (name, label, count) select * from sorted
      on conflict (name, label) do update set count = t.count + excluded.count
    )
    insert into postproof.tallies as t (minute, name, label, count) select date_trunc('minute', now()), * from sorted
    on conflict (minute, name, label) do update set count = t.count + excluded.count`,
);

/**
 * Counts per minute and in all, over all processes. They gather in memory, because one shared row in every
 * transaction would make all commits take turns. A crash loses the counts since the last flush.
 */
export function createCounters(db: Database): Counters {
  let pending = new Map<string, Counter>();

  function add(name: string, label = "", amount = 1) {
    const counter = pending.get(`${name} ${label}`);
    if (counter) counter.amount += amount;
    else pending.set(`${name} ${label}`, { name, label, amount });
  }

  function addDuration(name: string, seconds: number) {
    add(name, durationLabel(seconds));
    add(millisecondsOf(name), "", Math.max(0, Math.round(seconds * 1000)));
  }

  async function flush() {
    const due = [...pending.values()];
    if (due.length === 0) return;
    pending = new Map();
    try {
      // In a transaction for its isolation level: under a stricter default, two processes' flushes would collide.
      await db.transaction(async (tx) => tx.write(ADD, { due }));
    } catch (error) {
      for (const { name, label, amount } of due) add(name, label, amount);
      throw error;
    }
  }

  return { add, addDuration, flush };
}
