import { median, printTable, range } from "../figures.ts";
import { callOnce, load } from "../load.ts";
import { newPeople } from "../people.ts";
import { type Postproof, startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";

const BATCH_SIZE = 1000;
const BACKLOG = 20_000;
// As a provider might take, so that the backlog outlasts the measurement.
const RELAY_DELAY_MS = 100;

/** Verifications accepted per second, from four callers. */
async function batchRate({ url, post }: Postproof, count: number): Promise<number> {
  const calls = range(count / BATCH_SIZE).map(() =>
    post("/verifications/batch", {
      items: newPeople(BATCH_SIZE).map(({ id, email }) => ({ email, user_id: id })),
    }),
  );
  const allAccepted = (_: number, body: string) => body.split('"accepted"').length === BATCH_SIZE + 1;
  return (await load(url, calls, allAccepted, 4)).perSecond * BATCH_SIZE;
}

async function compareRates(rig: Rig, workers: number) {
  const postproof = await startPostproof(rig, { workers });
  const [singles, batches]: [number[], number[]] = [[], []];
  for (const _ of range(4)) {
    singles.push(
      (await load(postproof.url, await postproof.enrol(newPeople(4000)), postproof.isAccepted)).perSecond,
    );
    batches.push(await batchRate(postproof, 12_000));
  }
  await Promise.all([postproof.web, ...postproof.workers].map((process) => process.stop()));
  // The first round warms up.
  return { single: median(singles.slice(1)), batch: median(batches.slice(1)) };
}

async function timesBehindBacklog(rig: Rig, settings: Record<string, string>) {
  const sink = await rig.startSink({ delayMs: RELAY_DELAY_MS });
  const postproof = await startPostproof(rig, { sink, settings });
  await batchRate(postproof, BACKLOG + 2 * BATCH_SIZE);
  const times: number[] = [];
  for (const person of newPeople(30)) {
    const [call] = await postproof.enrol([person]);
    const calledAt = performance.now();
    if (call) await callOnce(postproof.url, call);
    while (!sink.mails.has(person.email)) await sink.untilCount(sink.count() + 1);
    times.push((sink.mails.get(person.email)?.at ?? Number.NaN) - calledAt);
  }
  if (sink.count() > 2 * BATCH_SIZE) throw new Error("the backlog ran low before the measurement ended");
  await Promise.all([postproof.web, ...postproof.workers].map((process) => process.stop()));
  return times;
}

/** Batches beside single requests, and a single request behind a backlog of bulk mail. */
export async function run(rig: Rig) {
  const [{ single, batch }, idle] = [await compareRates(rig, 1), await compareRates(rig, 0)];
  const uncapped = await timesBehindBacklog(rig, {});
  const capped = await timesBehindBacklog(rig, { POSTPROOF_MAILS_PER_SECOND: "14" });
  printTable(
    ["Measure", "Figure"],
    [
      ["Single requests per second, with the worker running", single],
      ["Verifications per second in batches of 1,000, likewise", batch],
      ["Times as many", batch / single],
      ["Single requests per second, with no worker", idle.single],
      ["Verifications per second in batches, likewise", idle.batch],
      ["Times as many", idle.batch / idle.single],
      ["Call to SMTP behind 20,000 bulk mails, median ms", median(uncapped)],
      ["The slowest of 30, ms", Math.max(...uncapped)],
      ["The same under a cap of 14 mails per second, median ms", median(capped)],
      ["The slowest of 30, ms", Math.max(...capped)],
    ],
  );
}
