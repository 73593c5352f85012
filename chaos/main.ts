import { randomInt } from "node:crypto";
import { rm } from "node:fs/promises";
import { Argument, InvalidArgumentError, program } from "commander";
import { DATABASE_DELAY_MS, faultsOf, LONG, runCampaign, SHORT } from "./campaign.ts";
import { check } from "./checker/check.ts";
import { PLANTED } from "./planted/patches.ts";
import { showCaught } from "./planted/show-caught.ts";
import { runAndCheck, tableOf } from "./run.ts";
import { runSoak } from "./soak.ts";
import { runStress } from "./stress/stress.ts";

function wholeNumber(text: string) {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

const seconds = () => Math.round(performance.now() / 1000);
const tell = (line: string) => console.error(`${seconds()} s  ${line}`);

/** Evidence is kept only where there is something to look into. */
async function conclude(
  run: { folder: string; broken: Map<unknown, unknown>; report: string },
  faults: string[] = [],
) {
  console.log(
    ["", ...faults.map((fault) => `BROKEN: ${fault}`), run.report, `It took ${seconds()} s.`].join("\n"),
  );
  if (run.broken.size + faults.length === 0) return rm(run.folder, { recursive: true });
  console.log(`The evidence is in ${run.folder}`);
  process.exitCode = 1;
}

const printFigures = (figures: Record<string, number>) =>
  console.log(tableOf(Object.entries(figures).map(([Figure, Count]) => ({ Figure, Count }))));

program.name("npm run chaos --");

program
  .command("campaign", { isDefault: true })
  .description("a mixed load under faults, and then the checker")
  .option("--seed <number>", "chooses the load and the faults", wholeNumber, randomInt(1_000_000))
  .option(
    "--long",
    `${LONG.requests} requests and ${faultsOf(LONG)} faults, not ${SHORT.requests} and ${faultsOf(SHORT)}`,
  )
  .action(async ({ seed, long }) => {
    const size = long ? LONG : SHORT;
    tell(`seed ${seed}`);
    const run = await runAndCheck({ seed, publicMail: size.publicMail, delayMs: DATABASE_DELAY_MS }, (rig) =>
      runCampaign(rig, size, tell),
    );
    printFigures(run.figures);
    await conclude(
      run,
      run.untried.map((what) => `the run proves too little, with a count of 0 for "${what}"`),
    );
  });

program
  .command("soak")
  .description(
    "the mixed load at a steady rate without faults: memory, connections and latency must stay level",
  )
  .option("--minutes <number>", "how long", wholeNumber, 20)
  .option("--rate <number>", "arrivals a second", wholeNumber, 5)
  .action(async (options) => {
    const run = await runAndCheck({ seed: 1, publicMail: 1_000_000 }, (rig) => runSoak(rig, options, tell));
    printFigures(run.figures);
    console.log(`\n${tableOf(run.result.rows)}`);
    await conclude(run, run.result.faults);
  });

program
  .command("stress")
  .description("times the answers to overload, hostile bodies and a database outage; needs a quiet machine")
  .action(async () => {
    const run = await runAndCheck({ seed: 1, publicMail: 1, webs: 1, workers: 1 }, (rig) =>
      runStress(rig, tell),
    );
    console.log(
      tableOf(
        run.result.map(({ what, value, most }) => ({ Figure: what, Measured: value, Limit: most ?? "" })),
      ),
    );
    const missed = run.result.filter(({ value, most }) => value > (most ?? value));
    await conclude(
      run,
      missed.map(({ what }) => what),
    );
  });

program
  .command("planted")
  .description("the short campaign against each planted fault, which the checker must catch")
  .addArgument(new Argument("[names...]").choices(Object.keys(PLANTED)))
  .action(async (names: string[]) => {
    for (const name of names.length > 0 ? names : Object.keys(PLANTED)) {
      if (!(await showCaught(name))) process.exitCode = 1;
    }
  });

program
  .command("check <folder>")
  .description("the checker alone, on the evidence that a failed run left")
  .action(async (folder) => {
    const { report, broken } = await check(folder);
    console.log(report);
    process.exitCode = broken.size > 0 ? 1 : 0;
  });

// The handlers of `exit` end the child processes.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
await program.parseAsync();
