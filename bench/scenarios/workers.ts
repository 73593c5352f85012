import { printTable } from "../figures.ts";
import { load } from "../load.ts";
import { newPeople } from "../people.ts";
import { startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";

const RELAY_MS = 200;
const SETUPS = [
  { workers: 1, connections: 10 },
  { workers: 4, connections: 10 },
  { workers: 1, connections: 40 },
  { workers: 1, connections: 160 },
];

/** Mails per second through a slow relay, as workers and connections are added. */
export async function run(rig: Rig) {
  const rates: number[] = [];
  for (const { workers, connections } of SETUPS) {
    const sink = await rig.startSink({ delayMs: RELAY_MS, keepMails: false });
    const settings = { POSTPROOF_SMTP_CONNECTIONS: String(connections) };
    const postproof = await startPostproof(rig, { sink, workers, settings });
    // Forty mails for each connection, timed once every request is in.
    const mails = 40 * workers * connections;
    await load(postproof.url, await postproof.enrol(newPeople(mails)), postproof.isAccepted);
    const from = sink.count() + workers * connections;
    await sink.untilCount(from);
    const startedAt = performance.now();
    await sink.untilCount(mails);
    rates.push((1000 * (mails - from)) / (performance.now() - startedAt));
    await Promise.all([postproof.web, ...postproof.workers].map((part) => part.stop()));
  }
  printTable(
    ["Workers", "Connections each", "Mails per second", "Times the first"],
    SETUPS.map(({ workers, connections }, index) => {
      const rate = rates[index] ?? 0;
      return [workers, connections, rate, rate / (rates[0] ?? 0)];
    }),
  );
}
