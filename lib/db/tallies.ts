import type { Database } from "./database.ts";

export type Tallies = {
  /** `label` must come from a small, closed set. */
  add(name: string, label?: string, amount?: number): void;
  flush(): Promise<void>;
};

type Tally = { name: string; label: string; amount: number };

/**
 * Counts per minute, summed over all processes. They gather in memory, because one shared row in every
 * transaction would make all commits take turns. A crash loses the counts since the last flush.
 */
export function createTallies(db: Database): Tallies {
  let pending = new Map<string, Tally>();

  function add(name: string, label = "", amount = 1) {
    const tally = pending.get(`${name} ${label}`);
    if (tally) tally.amount += amount;
    else pending.set(`${name} ${label}`, { name, label, amount });
  }

  async function flush() {
    const due = [...pending.values()];
    if (due.length === 0) return;
    pending = new Map();
    try {
      await db.query(
        `insert into postproof.tallies as t (minute, name, label, count)
         select date_trunc('minute', now()), name, label, amount
         from json_to_recordset($1) as d(name text, label text, amount bigint) order by name, label
         on conflict (minute, name, label) do update set count = t.count + excluded.count`,
        [JSON.stringify(due)],
      );
    } catch (error) {
      for (const { name, label, amount } of due) add(name, label, amount);
      throw error;
    }
  }

  return { add, flush };
}
