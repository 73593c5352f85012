import { setTimeout as sleep } from "node:timers/promises";
import { compareConsoleReads, type Stored } from "../console-reads.ts";
import { figure, printTable } from "../figures.ts";
import { type Postproof, startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";
import { medianRounds, type Round } from "../round.ts";
import { seedManyAttempts } from "../seed.ts";

const FEW = 100_000;
const MEASURES = { requests: "Requests", mails: "Mails", confirmations: "Confirmations" } as const;
const RETENTION_DAYS = 30;
const PURGE_SECONDS = 30;

async function store(rig: Rig, count: number): Promise<Stored> {
  const postproof = await startPostproof(rig, { workers: 0 });
  await seedManyAttempts(postproof, count);
  return { postproof, count };
}

/** Into the system's cache. In use they would be there already, and seeding has pushed them out. */
const readIndexes = ({ sql }: Postproof) =>
  sql(`create extension pg_prewarm;
    select pg_prewarm(indexrelid, 'read') from pg_stat_user_indexes where schemaname = 'postproof'`);

async function compareRates(rig: Rig, { postproof, count }: Stored) {
  const worker = await postproof.addWorker();
  const contenders = [await startPostproof(rig), postproof];
  async function rowsOf(cache: string) {
    const [empty, full] = (await medianRounds(contenders, 4000, 5)) as [Round, Round];
    return Object.entries(MEASURES).map(([key, label]) => {
      const name = key as keyof typeof MEASURES;
      return [label, cache, empty[name], full[name], (100 * full[name]) / empty[name]];
    });
  }
  const cold = await rowsOf("Cold");
  await readIndexes(postproof);
  const warm = await rowsOf("Warm");
  await worker.stop();
  printTable(["Per second", "Cache", "Empty", `${figure(count)} attempts`, "Kept, %"], [...cold, ...warm]);
}

/** With a retention of one day, nearly all is due. The purge goes oldest first, so the oldest left tells how far it is. */
async function timePurge({ postproof: { sql, addWorker }, count }: Stored) {
  const oldest = async () => {
    const [row] = await sql<{ email: string }>(
      "select email from postproof.verifications order by id limit 1",
    );
    return Number(/\d+/.exec(row?.email ?? "")?.[0]);
  };
  await sql("update postproof.purges set due_at = now() where name = 'verifications'");
  await addWorker({ POSTPROOF_RETENTION_DAYS: "1" });
  const before = await oldest();
  await sleep(PURGE_SECONDS * 1000);
  const perSecond = ((await oldest()) - before) / PURGE_SECONDS;
  const arrivals = count / RETENTION_DAYS / 86_400;
  printTable(
    [`The purge of ${figure(count)} attempts`, "Figure"],
    [
      ["Verifications per second", perSecond],
      [`Times the arrivals that fill it in ${RETENTION_DAYS} days`, perSecond / arrivals],
    ],
  );
}

/** The console, the main job and the purge with many attempts stored. */
export async function run(rig: Rig, { attempts }: { attempts: number }) {
  const [few, many] = [await store(rig, FEW), await store(rig, attempts)];
  await compareConsoleReads(few, many);
  await compareRates(rig, many);
  await timePurge(many);
}
