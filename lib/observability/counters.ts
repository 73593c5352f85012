import { durationLabel } from "../base/durations.ts";
import { memoize } from "../base/memoize.ts";
import type { Database } from "../db/database.ts";
import { columnsOf, float, pick, type RowOf } from "../db/fields.ts";
import { counterTotals } from "../db/schema/history.ts";
import { recordset, statement } from "../db/statement.ts";

type Counting = {
  /** `label` must come from a small, closed set. */
  add(name: string, label?: string, amount?: number): void;
  /** Counts a duration under its bound, and adds it to the sum of its kind. */
  addDuration(name: string, seconds: number): void;
};

/** Counts for the installation itself, or with `of` for one app. */
export type Counters = Counting & { of(app: string): Counting; flush(): Promise<void> };

/** Stands for the app in what belongs to none. */
export const NO_APP = "";

/** The name of the counter that sums the durations counted under `name`. */
export const millisecondsOf = (name: string) => `${name}_sum_ms`;

const counterFields = { ...pick(columnsOf(counterTotals), "app", "name", "label"), amount: float() };
type Counter = RowOf<typeof counterFields>;

const ADD = statement(
  { takes: { due: recordset(counterFields) } },
  ({ due }) => `
    with sorted as (
      select app, name, label, amount from ${due} order by app, name, label
    ), totals as (
      insert into postproof.tally_totals as t (app, name, label, count) select * from sorted
      on conflict (app, name, label) do update set count = t.count + excluded.count
    ), by_app as (
      insert into postproof.tallies_by_app as t (minute, app, name, label, count)
      select date_trunc('minute', now()), * from sorted
      on conflict (app, minute, name, label) do update set count = t.count + excluded.count
    )
    insert into postproof.tallies as t (minute, name, label, count)
    select date_trunc('minute', now()), name, label, sum(amount) from sorted group by name, label order by name, label
    on conflict (minute, name, label) do update set count = t.count + excluded.count`,
);

/**
 * Counts per minute and in all, over all processes. They gather in memory, because one shared row in every
 * transaction would make all commits take turns. A crash loses the counts since the last flush.
 */
export function createCounters(db: Database): Counters {
  let pending = new Map<string, Counter>();

  const of = memoize((app: string): Counting => {
    function add(name: string, label = "", amount = 1) {
      const id = `${app} ${name} ${label}`;
      const counter = pending.get(id);
      if (counter) counter.amount += amount;
      else pending.set(id, { app, name, label, amount });
    }

    function addDuration(name: string, seconds: number) {
      add(name, durationLabel(seconds));
      add(millisecondsOf(name), "", Math.max(0, Math.round(seconds * 1000)));
    }
    return { add, addDuration };
  });

  async function flush() {
    const due = [...pending.values()];
    if (due.length === 0) return;
    pending = new Map();
    try {
      // In a transaction for its isolation level: under a stricter default, two processes' flushes would collide.
      await db.transaction(async (tx) => tx.write(ADD, { due }));
    } catch (error) {
      for (const { app, name, label, amount } of due) of(app).add(name, label, amount);
      throw error;
    }
  }

  return { ...of(NO_APP), of, flush };
}
