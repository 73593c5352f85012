import { and, gte, inArray, sql, sum } from "drizzle-orm";
import type { AppScope } from "../../base/caller.ts";
import type { Range } from "../../contract/console.ts";
import type { Sql } from "../../db/database.ts";
import { timestamp } from "../../db/fields.ts";
import { appCounters, counters as countersTable } from "../../db/schema/history.ts";
import { statement } from "../../db/statement.ts";
import { NO_APP } from "../../observability/counters.ts";

const RANGES: Record<Range, { steps: number; stepSeconds: number }> = {
  "1h": { steps: 60, stepSeconds: 60 },
  "24h": { steps: 48, stepSeconds: 1800 },
  "7d": { steps: 42, stepSeconds: 4 * 3600 },
};

export const secondsOf = (range: Range) => RANGES[range].steps * RANGES[range].stepSeconds;

/** The count of one name and label in the step that begins at `at`, in milliseconds since 1970. */
export type Counter = { at: number; name: string; label: string; count: number };

const CLOCK = statement({ gives: { now: timestamp("now()") } }, (_, columns) => `select ${columns}`);

/** The counters of a range, for all apps or for `only` some. Those that belong to no app are always included. */
export async function readCounters(db: Sql, range: Range, only?: AppScope) {
  const { steps, stepSeconds } = RANGES[range];
  const [clock] = await db.run(CLOCK, {});
  const now = Number(clock?.now);
  const stepMs = stepSeconds * 1000;
  const first = (Math.floor(now / stepMs) - steps + 1) * stepMs;
  const table = only ? appCounters : countersTable;
  const { minute, name, label, count } = table;
  const start = sql`floor(date_part('epoch', ${minute}) / ${stepSeconds}) * ${stepMs}`
    .mapWith(Number)
    .as("at");
  const counters: Counter[] = await db.orm
    .select({ at: start, name, label, count: sum(count).mapWith(Number) })
    .from(table)
    .where(and(gte(minute, new Date(first)), only && inArray(appCounters.app, [NO_APP, ...only])))
    .groupBy(({ at }) => [at, name, label]);
  const byStep = Map.groupBy(counters, (counter) => counter.at);

  return {
    /** By the database's clock. */
    now,
    /** For each step, the sum of the counters that each line takes. */
    series<Line extends string>(lines: Record<Line, (counter: Counter) => boolean>) {
      return Array.from({ length: steps }, (_, step) => {
        const at = first + step * stepMs;
        const sums = Object.entries<(counter: Counter) => boolean>(lines).map(([line, takes]) => [
          line,
          sumOf((byStep.get(at) ?? []).filter(takes)),
        ]);
        return { at, ...Object.fromEntries(sums) } as Record<Line | "at", number>;
      });
    },
    /** One name's totals by label, highest first. */
    totals(name: string) {
      const named = counters.filter((counter) => counter.name === name);
      return [...Map.groupBy(named, (counter) => counter.label)]
        .map(([label, own]) => ({ label, count: sumOf(own) }))
        .sort((a, b) => b.count - a.count);
    },
  };
}

const sumOf = (counters: Counter[]) => counters.reduce((total, counter) => total + counter.count, 0);
