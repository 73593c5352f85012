import { writeFile } from "node:fs/promises";
import { buildBetterAuth, startBetterAuth } from "../better-auth.ts";
import { barChart } from "../chart.ts";
import { figure, printTable } from "../figures.ts";
import { startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";
import { type Contender, medianRounds, runRound, timeToSmtp } from "../round.ts";
import type { Sink } from "../sink.ts";

const CHART = "docs/images/benchmark.svg";
const NAMES = ["Postproof", "Better Auth on Next.js", "Better Auth on node:http"];

async function startAll(rig: Rig, sink: Sink): Promise<Contender[]> {
  return [
    await startPostproof(rig, { sink }),
    await startBetterAuth(rig, "next", sink),
    await startBetterAuth(rig, "node", sink),
  ];
}

function row(measure: string, [ours = 0, ...theirs]: number[], better: "higher" | "lower") {
  const lead = (other: number) => figure(better === "higher" ? ours / other : other / ours);
  return [measure, ours, ...theirs.flatMap((other) => [other, `${lead(other)}×`])];
}

/** Postproof beside Better Auth, on one PostgreSQL and one SMTP sink. */
export async function run(rig: Rig) {
  await buildBetterAuth();
  const sink = await rig.startSink();
  const contenders = await startAll(rig, sink);
  const rounds = await medianRounds(contenders, 3000);
  const toSmtp: number[] = [];
  for (const contender of contenders) toSmtp.push((await timeToSmtp(contender)).fromCall);
  sink.setDelay(200);
  const slowP99: number[] = [];
  for (const contender of contenders) slowP99.push((await runRound(contender, 400)).requestP99);

  const rates = [
    { title: "Requests per second", values: rounds.map((round) => round.requests) },
    { title: "Confirmations per second", values: rounds.map((round) => round.confirmations) },
    { title: "Full cycles per second", values: rounds.map((round) => round.cycles) },
  ];
  await writeFile(CHART, barChart(NAMES, rates));
  printTable(
    ["Measure", ...NAMES.flatMap((name, index) => (index === 0 ? name : [name, "Our lead"]))],
    [
      ...rates.map(({ title, values }) => row(title, values, "higher")),
      row("Request p99 with a 200 ms relay, ms", slowP99, "lower"),
      row("Request to SMTP at low load, ms", toSmtp, "lower"),
    ],
  );
}
