import { setTimeout as sleep } from "node:timers/promises";
import type { Load } from "../load/load.ts";
import type { Random } from "../random.ts";
import type { Role } from "../rig/process.ts";
import type { Rig } from "../rig/rig.ts";

/** A part of the rig has one fault at a time; faults of different parts overlap. */
export type Part = Role | "database" | "routes" | "domain" | "webhook endpoint";

/** `missed` is what the run's faults have waited for in vain so far. */
export type Scene = Rig & { load: Load; random: Random; missed: string[] };

export type FaultKind = {
  name: string;
  /** The parts that it may strike. */
  targets(rig: Rig): Part[];
  /** Parts that must have no fault meanwhile. */
  spares?(rig: Rig): Part[];
  /** Resolves once the part is whole again. */
  strike(scene: Scene, target: Part): Promise<unknown>;
};

export const ofPart = (
  part: Exclude<Part, Role>,
  what: string,
  strike: (scene: Scene) => unknown,
): FaultKind => ({
  name: `${part}: ${what}`,
  targets: () => [part],
  strike: async (scene) => strike(scene),
});

export async function lasting(milliseconds: number, begin: () => unknown, end: () => unknown) {
  await begin();
  await sleep(milliseconds);
  await end();
}
