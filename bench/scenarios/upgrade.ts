import { migrate } from "../../lib/db/migrate.ts";
import { figure, medianMs, printTable } from "../figures.ts";
import { migrateAsFirstRelease } from "../first-release.ts";
import type { Rig } from "../rig.ts";
import { seedAttempts } from "../seed.ts";

const STORED = Number(process.env.BENCH_ATTEMPTS ?? 1_000_000);

/** How long `postproof migrate` takes on a full database of release 0.1.0. The service is down meanwhile. */
export async function run(rig: Rig) {
  const database = await rig.createDatabase();
  await migrateAsFirstRelease(database.url);
  await seedAttempts(database, 1, STORED);
  const milliseconds = await medianMs(1, () => migrate(database.url, console.log));
  const [left] = await database.sql(
    "select count(*)::int from postproof.verifications where app = 'default'",
  );
  if (left?.count !== STORED)
    throw new Error(`the app default has ${left?.count} of ${STORED} verifications`);
  console.log();
  printTable(["Measure", "Seconds"], [[`Migrating ${figure(STORED)} attempts`, milliseconds / 1000]]);
}
