import { printTable } from "../figures.ts";
import { startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";
import { medianRounds } from "../round.ts";
import { seedAttempts } from "../seed.ts";

const STORED = 1_000_000;
const MEASURES = { requests: "Requests", mails: "Mails", confirmations: "Confirmations" } as const;

/** The main job with a million attempts stored, in turns with an empty database. */
export async function run(rig: Rig) {
  const [empty, full] = [await startPostproof(rig), await startPostproof(rig)];
  await seedAttempts(full, 1, STORED);
  const [before, after] = await medianRounds([empty, full], 4000, 5);
  if (!before || !after) return;
  printTable(
    ["Per second", "Empty", "1,000,000 attempts", "Kept, %"],
    Object.entries(MEASURES).map(([key, label]) => {
      const name = key as keyof typeof MEASURES;
      return [label, before[name], after[name], (100 * after[name]) / before[name]];
    }),
  );
}
