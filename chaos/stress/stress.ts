import { createLoad } from "../load/load.ts";
import type { Rig } from "../rig/rig.ts";
import { settle } from "../settle.ts";
import { bodies } from "./bodies.ts";
import type { Figure } from "./figure.ts";
import { stalled, stopped } from "./outage.ts";
import { overload } from "./overload.ts";

/** The promises that are times and sizes. The checker then shows that every 202 among them was kept. */
export async function runStress(rig: Rig, tell: (line: string) => void) {
  const load = createLoad(rig);
  const figures: Figure[] = [];
  for (const [name, trial] of Object.entries({ stopped, stalled, overload, bodies })) {
    tell(name);
    figures.push(...(await trial(rig, load)));
  }
  await settle(rig, load);
  return figures;
}
