import { migrate } from "../../lib/db/migrate.ts";
import { figure, medianMs, printTable } from "../figures.ts";
import { migrateAsFirstRelease } from "../first-release.ts";
import type { Rig } from "../rig.ts";
import { seedAttempts } from "../seed.ts";

const STORED = Number(process.env.BENCH_ATTEMPTS ?? 1_000_000);

/** How long `postproof migrate` takes on a full database of release 0.1.0, and how much disk. The service is down meanwhile. */
export async function run(rig: Rig) {
  const database = await rig.createDatabase();
  await migrateAsFirstRelease(database.url);
  await seedAttempts(database, 1, STORED);
  async function megabytes() {
    const [size] = await database.sql<{ bytes: number }>(
      "select pg_database_size(current_database())::float as bytes",
    );
    return (size?.bytes ?? 0) / 1e6;
  }
  const before = await megabytes();
  let peak = before;
  const watching = setInterval(() => megabytes().then((now) => (peak = Math.max(peak, now))), 500);
  const milliseconds = await medianMs(1, () => migrate(database.url, console.log)).finally(() =>
    clearInterval(watching),
  );
  const [left] = await database.sql(
    "select count(*)::int from postproof.verifications where app = 'default'",
  );
  if (left?.count !== STORED)
    throw new Error(`the app default has ${left?.count} of ${STORED} verifications`);
  console.log();
  printTable(
    [`Migrating ${figure(STORED)} attempts`, "Figure"],
    [
      ["Seconds", milliseconds / 1000],
      ["Database before, MB", before],
      ["At its largest, MB", peak],
      ["Afterwards, MB", await megabytes()],
    ],
  );
}
