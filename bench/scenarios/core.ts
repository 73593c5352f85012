import { printTable } from "../figures.ts";
import { emptyRouteRate, startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";
import { medianRounds, timeToSmtp } from "../round.ts";

/** The main job, beside an empty route handler. */
export async function run(rig: Rig) {
  const postproof = await startPostproof(rig);
  const [round] = await medianRounds([postproof], 4000);
  if (!round) return;
  const { fromAnswer } = await timeToSmtp(postproof);
  const empty = await emptyRouteRate(postproof);
  printTable(
    ["Measure", "Figure"],
    [
      ["Requests per second", round.requests],
      ["Confirmations per second", round.confirmations],
      ["Full cycles per second", round.cycles],
      ["An empty route handler behind Next's router, per second", empty],
      ["202 to SMTP at low load, median ms", fromAnswer],
      ["Peak memory of web, MB", postproof.web.peakMemoryMb()],
      ["Peak memory of the worker, MB", postproof.workers[0]?.peakMemoryMb() ?? 0],
    ],
  );
}
