import { printTable, range } from "../figures.ts";
import { load } from "../load.ts";
import { newPeople } from "../people.ts";
import { startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";

const BACKLOG = 100_000;
const PART = BACKLOG / 5;

/** A long run from an empty database: requests with no worker, then one worker that drains them. */
export async function run(rig: Rig) {
  const sink = await rig.startSink({ keepMails: false });
  const postproof = await startPostproof(rig, { sink, workers: 0 });
  const rows: (string | number)[][] = [];
  for (const part of range(BACKLOG / PART)) {
    const { perSecond } = await load(
      postproof.url,
      await postproof.enrol(newPeople(PART)),
      postproof.isAccepted,
    );
    rows.push([(part + 1) * PART, perSecond, postproof.web.peakMemoryMb()]);
  }
  const worker = await postproof.addWorker();
  for (const [part, row] of rows.entries()) {
    const [before, startedAt] = [sink.count(), performance.now()];
    await sink.untilCount((part + 1) * PART);
    row.push((1000 * (sink.count() - before)) / (performance.now() - startedAt), worker.peakMemoryMb());
  }
  printTable(
    ["Up to", "Requests per second", "Peak of web, MB", "Mails per second", "Peak of the worker, MB"],
    rows,
  );
}
