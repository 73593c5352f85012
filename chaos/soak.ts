import { setTimeout as sleep } from "node:timers/promises";
import { createLoad } from "./load/load.ts";
import { OF_PRODUCT } from "./rig/database.ts";
import type { Role } from "./rig/process.ts";
import type { Rig } from "./rig/rig.ts";
import { percentile } from "./run.ts";
import { settle } from "./settle.ts";

const PERIODS = 5;
const SAMPLE_MS = 2000;
/** How far the last period may lie above the second. The first is the warm-up. */
const MAX_GROWTH = {
  "Web, MB": 1.2,
  "Worker, MB": 1.2,
  "Database connections": 1.3,
  "SMTP connections": 1.3,
  "Median, ms": 2,
};

const largest = async (roles: Role[]) =>
  Math.max(...(await Promise.all(roles.map((role) => role.residentMegabytes()))));

async function sample({ webs, workers, database, routes }: Rig) {
  const sessions = await database.query(`select from pg_stat_activity where ${OF_PRODUCT}`);
  return {
    web: await largest(webs),
    worker: await largest(workers),
    sql: sessions.length,
    smtp: routes.openConnections(),
  };
}

/** A steady load, whatever the system makes of it. Each row has the medians of one period. */
export async function runSoak(
  rig: Rig,
  { minutes, rate }: { minutes: number; rate: number },
  tell: (line: string) => void,
) {
  let latencies: number[] = [];
  const load = createLoad(rig, { onAnswer: (milliseconds) => latencies.push(milliseconds) });
  const arrivals = setInterval(load.arrive, 1000 / rate);
  const start = performance.now();
  const rows = [];
  for (let period = 1; period <= PERIODS; period++) {
    const minute = (period * minutes) / PERIODS;
    const samples: Awaited<ReturnType<typeof sample>>[] = [];
    while (performance.now() < start + minute * 60_000)
      samples.push(await sleep(SAMPLE_MS).then(() => sample(rig)));
    const median = (name: keyof (typeof samples)[number]) =>
      percentile(
        samples.map((one) => one[name]),
        0.5,
      );
    rows.push({
      "Up to minute": minute,
      "Web, MB": median("web"),
      "Worker, MB": median("worker"),
      "Database connections": median("sql"),
      "SMTP connections": median("smtp"),
      "Median, ms": percentile(latencies, 0.5),
      "99th percentile, ms": percentile(latencies, 0.99),
    });
    latencies = [];
    tell(JSON.stringify(rows.at(-1)));
  }
  clearInterval(arrivals);
  await settle(rig, load);

  const [early, late] = [rows[1], rows.at(-1)];
  const grown = (Object.keys(MAX_GROWTH) as (keyof typeof MAX_GROWTH)[]).filter(
    (name) => early && late && late[name] > early[name] * MAX_GROWTH[name],
  );
  return { rows, faults: grown.map((name) => `"${name}" did not stay level`) };
}
