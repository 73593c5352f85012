import { setTimeout as sleep } from "node:timers/promises";
import pWaitFor from "p-wait-for";
import type { FaultKind, Part } from "./faults/kind.ts";
import { FAULT_KINDS } from "./faults/kinds.ts";
import { createLoad } from "./load/load.ts";
import { randomOf } from "./random.ts";
import type { Rig } from "./rig/rig.ts";
import { settle } from "./settle.ts";

/** A deck has each kind of fault once. */
export type Size = { requests: number; decks: number; publicMail: number; largestBatch?: number };

export const SHORT: Size = { requests: 1500, decks: 1, publicMail: 40 };
/** The load alone, for a planted fault that needs no other to show. */
export const CALM: Size = { requests: 600, decks: 0, publicMail: 60, largestBatch: 25 };
export const LONG: Size = {
  requests: 250_000,
  decks: 13,
  publicMail: 3000,
  largestBatch: 400,
};

export const faultsOf = ({ decks }: Size) => decks * FAULT_KINDS.length;

/** As in a cloud. Calls that queue behind each other then do so for long enough to matter. */
export const DATABASE_DELAY_MS = 2;

const MIN_GAP_MS = 300;
// A system that accepts nothing for this long gets its remaining faults, and then its verdict.
const STUCK_MS = 120_000;

/** Spreads the faults evenly over the load, however fast the machine is. It ends when both are spent. */
export async function runCampaign(rig: Rig, size: Size, tell: (line: string) => void) {
  const load = createLoad(rig, size);
  const { accepted } = load.client;
  const shareOf = (faults: number) => (faults / Math.max(1, faultsOf(size))) * size.requests;
  const busy = new Set<Part>();
  const missed: string[] = [];
  let begun = 0;
  let over = false;
  let progress = { accepted: 0, at: performance.now() };

  function hasReached(requests: number) {
    if (accepted() > progress.accepted) progress = { accepted: accepted(), at: performance.now() };
    return accepted() >= requests || performance.now() - progress.at > STUCK_MS;
  }

  /** The first of the deck that has its parts free, so that a long queue for one part holds up no other. */
  function nextOf(deck: FaultKind[]) {
    const isFree = (part: Part) => !busy.has(part);
    const kind = deck.find((one) => one.targets(rig).some(isFree) && (one.spares?.(rig) ?? []).every(isFree));
    return kind && { kind, targets: kind.targets(rig).filter(isFree) };
  }

  async function strike(kind: FaultKind, targets: Part[], deck: number) {
    const random = randomOf(rig.seed, `${kind.name} ${deck}`);
    const target = random.pick(targets);
    const parts = [target, ...(kind.spares?.(rig) ?? [])];
    for (const part of parts) busy.add(part);
    rig.note({ is: "fault", name: kind.name, target: typeof target === "string" ? target : target.name });
    tell(`fault ${++begun} of ${faultsOf(size)}, at ${accepted()} requests: ${kind.name}`);
    await kind.strike({ ...rig, load, random, missed }, target);
    for (const part of parts) busy.delete(part);
  }

  async function strikeAll() {
    const strikes: Promise<unknown>[] = [];
    for (let number = 0; number < size.decks; number++) {
      const deck = randomOf(rig.seed, `deck ${number}`).shuffled(FAULT_KINDS);
      while (deck.length > 0) {
        const next = hasReached(shareOf(begun + 0.2)) && nextOf(deck);
        if (next) {
          deck.splice(deck.indexOf(next.kind), 1);
          strikes.push(strike(next.kind, next.targets, number));
        }
        await sleep(next ? MIN_GAP_MS : 20);
      }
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
