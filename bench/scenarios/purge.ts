import pWaitFor from "p-wait-for";
import { median, medianMs, printTable } from "../figures.ts";
import { callOnce } from "../load.ts";
import { startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";
import { runRound } from "../round.ts";
import { seedAttempts } from "../seed.ts";

const SEEDED = 100_000;
const ROUND_SIZE = 4000;
const PAIRS = 5;

/** Requests while a purge works through a backlog, and while it is held. The two take turns on one database. */
export async function run(rig: Rig) {
  const postproof = await startPostproof(rig, { settings: { POSTPROOF_RETENTION_DAYS: "1" } });
  const { sql, url, apiKey } = postproof;
  const scrape = { path: "/metrics", headers: { authorization: `Bearer ${apiKey}` } };
  const scrapeMs = () => medianMs(200, () => callOnce(url, scrape));
  const value = async (text: string) => Number(Object.values((await sql(text))[0] ?? {})[0]);
  const left = () =>
    value("select count(*) from postproof.verifications where created_at < now() - interval '1 day'");

  /** A worker asks again only when the time that it was last told has come, so each turn gets a new worker. */
  let [worker] = postproof.workers;
  async function setPurge(dueIn: string) {
    await worker?.stop();
    await sql(
      `update postproof.purges set due_at = now() + interval '${dueIn}' where name = 'verifications'`,
    );
    worker = await postproof.addWorker();
    await runRound(postproof, ROUND_SIZE / 4);
  }

  await pWaitFor(
    async () => (await value("select count(*) from postproof.purges where name = 'verifications'")) > 0,
  );
  await setPurge("1 day");
  await scrapeMs();
  const youngScrape = await scrapeMs();
  await seedAttempts(postproof, 1, SEEDED);
  await sql(`insert into postproof.tallies select distinct minute, name, label, 1 from postproof.tally_totals,
    generate_series(date_trunc('minute', now()) - interval '7 days', now() - interval '1 hour', '1 minute') minute`);
  const oldScrape = await scrapeMs();

  const [held, running, removed]: [number[], number[], number[]] = [[], [], []];
  for (let pair = 0; pair < PAIRS; pair++) {
    await setPurge("1 day");
    held.push((await runRound(postproof, ROUND_SIZE)).requests);
    await setPurge("0 seconds");
    const [before, startedAt] = [await left(), performance.now()];
    running.push((await runRound(postproof, ROUND_SIZE)).requests);
    const [seconds, after] = [(performance.now() - startedAt) / 1000, await left()];
    if (after === before || after === 0) throw new Error("the purge did not run for the whole round");
    removed.push((before - after) / seconds);
  }
  printTable(
    ["Measure", "Figure"],
    [
      ["Requests per second, purge held", median(held)],
      ["Requests per second, purge running", median(running)],
      ["What the purge costs requests, %", 100 * (1 - median(running) / median(held))],
      ["Verifications purged per second meanwhile", median(removed)],
      ["/metrics of a new installation, median ms", youngScrape],
      ["/metrics with 100,000 attempts and a week of counts, median ms", oldScrape],
    ],
  );
}
