import { setTimeout as sleep } from "node:timers/promises";
import type { Load } from "../load/load.ts";
import type { Role } from "../rig/process.ts";
import type { Rig } from "../rig/rig.ts";

/** `most` is the promise that it must keep. */
export type Figure = { what: string; value: number; most?: number };

export type Trial = (rig: Rig, load: Load) => Promise<Figure[]>;

/** One request of a new person, with no second try. */
export async function timedRequest({ newPerson, client }: Load) {
  const person = newPerson();
  const began = performance.now();
  const answer = await client.once({ person: person.number, intent: person.requestIntent() });
  return { ...answer, person, began, milliseconds: performance.now() - began };
}

/** The web process's memory in MB, four times a second until `work` ends. */
export async function memoryDuring({ webs }: Rig, work: Promise<unknown>): Promise<number[]> {
  const samples: number[] = [];
  const ended = work.then(() => true);
  do samples.push(await (webs[0] as Role).residentMegabytes());
  while (!(await Promise.race([ended, sleep(250)])));
  return samples;
}
