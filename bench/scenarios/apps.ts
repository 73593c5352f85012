import { createKey } from "../../lib/api-keys/keys.ts";
import { openDatabase } from "../../lib/db/database.ts";
import { medianMs, printTable, range } from "../figures.ts";
import type { Person } from "../people.ts";
import { type Postproof, startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";
import { medianRounds } from "../round.ts";

const NAMES = range(49).map((index) => `app${index}`);
const SETTINGS = {
  POSTPROOF_APPS: NAMES.join(),
  ...Object.fromEntries(NAMES.map((name) => [`${name.toUpperCase()}__MAIL_FROM`, `verify@${name}.example`])),
};

/** Each request comes from the next app, so that no two in a set are of the same. */
async function spreadOverApps(postproof: Postproof): Promise<Postproof> {
  const db = openDatabase(postproof.environment.DATABASE_URL);
  const made = Promise.all(NAMES.map((app) => createKey(db, app, { app }))).finally(db.close);
  const apiKeys = [postproof.apiKey, ...(await made)];
  const enrol = async (people: Person[]) =>
    (await postproof.enrol(people)).map((call, index) => ({
      ...call,
      headers: { ...call.headers, authorization: `Bearer ${apiKeys[index % apiKeys.length]}` },
    }));
  return { ...postproof, enrol };
}

/** PostgreSQL may not have counted those of the last seconds yet. */
async function transactionsOf({ sql }: Postproof) {
  const [row] = await sql<{ count: number }>(
    "select xact_commit::int as count from pg_stat_database where datname = current_database()",
  );
  return row?.count ?? 0;
}

/** Start-up, memory and the main job with 50 apps, in turns with one app. */
export async function run(rig: Rig) {
  const all = [
    await startPostproof(rig),
    await startPostproof(rig, { settings: SETTINGS }),
    await spreadOverApps(await startPostproof(rig, { settings: SETTINGS })),
  ];
  const startCosts = all.map(({ web, workers }) => web.cpuMs() + (workers[0]?.cpuMs() ?? 0));
  const rounds = await medianRounds(all, Number(process.env.BENCH_ROUND ?? 4000));
  const transactions = await Promise.all(all.map(transactionsOf));
  const starts: number[] = [];
  for (const { addWorker } of all) starts.push(await medianMs(3, async () => (await addWorker()).stop()));
  printTable(
    ["Measure", "One app", "50 apps, one busy", "50 apps, all busy"],
    [
      ["Requests per second", ...rounds.map((round) => round.requests)],
      ["Mails per second", ...rounds.map((round) => round.mails)],
      ["Confirmations per second", ...rounds.map((round) => round.confirmations)],
      ["Peak memory of web, MB", ...all.map(({ web }) => web.peakMemoryMb())],
      ["Peak memory of the worker, MB", ...all.map(({ workers }) => workers[0]?.peakMemoryMb() ?? 0)],
      ["Processor time of web, ms", ...all.map(({ web }) => web.cpuMs())],
      ["Processor time of the worker, ms", ...all.map(({ workers }) => workers[0]?.cpuMs() ?? 0)],
      ["Transactions", ...transactions],
      ["Processor time of starting both, ms", ...startCosts],
      ["A worker's start and stop, median ms", ...starts],
    ],
  );
}
