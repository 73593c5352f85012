import { setTimeout as sleep } from "node:timers/promises";
import pWaitFor from "p-wait-for";
import { FAULT_KINDS, type Target } from "./faults.ts";
import { createLoad } from "./load/load.ts";
import { randomOf } from "./random.ts";
import type { Rig } from "./rig/rig.ts";
import { settle } from "./settle.ts";

export type Size = { requests: number; faults: number; publicMail: number; largestBatch?: number };

export const SHORT: Size = { requests: 1500, faults: FAULT_KINDS.length, publicMail: 60 };
export const LONG: Size = {
  requests: 100_000,
  faults: 11 * FAULT_KINDS.length,
  publicMail: 3000,
  largestBatch: 400,
};

const MIN_GAP_MS = 700;
// A system that accepts nothing for this long gets its remaining faults, and then its verdict.
const STUCK_MS = 120_000;

/** Shuffled decks of all kinds, so that even the shortest run has each. */
function dealFaults(seed: number, count: number) {
  const random = randomOf(seed, "faults");
  const decks = Array.from({ length: Math.ceil(count / FAULT_KINDS.length) }, () =>
    random.shuffled(FAULT_KINDS),
  );
  return decks.flat().slice(0, count);
}

/** Spreads the faults evenly over the load, however fast the machine is. It ends when both are spent. */
export async function runCampaign(rig: Rig, size: Size, tell: (line: string) => void) {
  const load = createLoad(rig, size);
  const { accepted } = load.client;
  const shareOf = (faults: number) => (faults / size.faults) * size.requests;
  const busy = new Set<Target>();
  let begun = 0;
  let over = false;
  let progress = { accepted: 0, at: performance.now() };

  function hasReached(requests: number) {
    if (accepted() > progress.accepted) progress = { accepted: accepted(), at: performance.now() };
    return accepted() >= requests || performance.now() - progress.at > STUCK_MS;
  }

  async function strikeAll() {
    const strikes: Promise<unknown>[] = [];
    for (const kind of dealFaults(rig.seed, size.faults)) {
      const random = randomOf(rig.seed, `fault ${begun}`);
      const targets = random.shuffled(kind.targets(rig));
      const freeTarget = () => targets.find((target) => !busy.has(target));
      await pWaitFor(() => hasReached(shareOf(begun + 0.2)) && freeTarget() !== undefined);
      const target = freeTarget() as Target;
      const name = typeof target === "string" ? target : target.name;
      busy.add(target);
      rig.note({ is: "fault", name: kind.name, target: name });
      tell(`fault ${++begun} of ${size.faults}, at ${accepted()} requests: ${kind.name}`);
      strikes.push(kind.strike(rig, target, random).then(() => busy.delete(target)));
      await sleep(MIN_GAP_MS);
    }
    await Promise.all([...strikes, pWaitFor(() => hasReached(size.requests))]);
    over = true;
  }

  async function keepLoading() {
    // Ahead of the faults it slows to a trickle, so that none of them strikes an idle system.
    while (!over) await (accepted() < shareOf(begun + 2) ? load.admit(16, 10) : load.admit(1, 100));
  }

  await Promise.all([strikeAll(), keepLoading()]);
  tell("settling");
  await settle(rig, load);
}
