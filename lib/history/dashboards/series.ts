import type { Range } from "../../contract/console.ts";
import type { Sql } from "../../db/database.ts";

const RANGES: Record<Range, { steps: number; stepSeconds: number }> = {
  "1h": { steps: 60, stepSeconds: 60 },
  "24h": { steps: 48, stepSeconds: 1800 },
  "7d": { steps: 42, stepSeconds: 4 * 3600 },
};

export const secondsOf = (range: Range) => RANGES[range].steps * RANGES[range].stepSeconds;

/** The count of one name and label in the step that begins at `at`, in milliseconds since 1970. */
export type Counter = { at: number; name: string; label: string; count: number };

/** The range's counters. Their number depends on the range, and not on the traffic. */
export async function readCounters(sql: Sql, range: Range) {
  const { steps, stepSeconds } = RANGES[range];
  const [clock] = await sql.query<{ now: number }>("select date_part('epoch', now()) as now");
  const first = (Math.floor((clock?.now ?? 0) / stepSeconds) - steps + 1) * stepSeconds;
  const counters = await sql.query<Counter>(
    `select floor(date_part('epoch', minute) / $2) * $2 * 1000 as at, name, label, sum(count)::float8 as count
     from postproof.tallies where minute >= to_timestamp($1) group by 1, 2, 3`,
    [first, stepSeconds],
  );
  const byStep = Map.groupBy(counters, (counter) => counter.at);

  return {
    /** For each step, the sum of the counters that each line takes. */
    series<Line extends string>(lines: Record<Line, (counter: Counter) => boolean>) {
      return Array.from({ length: steps }, (_, step) => {
        const at = (first + step * stepSeconds) * 1000;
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

const sumOf = (counters: Counter[]) => counters.reduce((sum, counter) => sum + counter.count, 0);
