import pLimit from "p-limit";
import { isUnavailable, Unavailable } from "../base/unavailable.ts";
import { isContention } from "./errors.ts";

/** An operation's answer for an item whose user or budget is locked just now. It joins a later set. */
export const LOCKED = "locked";
export type Locked = typeof LOCKED;

/** A set whose operation throws is run again, so it may throw only if nothing has committed, or as `Unavailable`. */
export type SetOperation<Item, Result> = (items: Item[]) => Promise<(Result | Locked)[]>;

type Call<Item, Result> = PromiseWithResolvers<Result> & {
  item: Item;
  queue?: string;
  arrivedAt: number;
  since: number;
};

// Larger sets gain little, and hold their users' locks for longer.
const MAX_SET_SIZE = 500;
// One set at a time makes the largest sets. A second starts beside it once it is large enough to be worth
// its commit, so that this process and PostgreSQL work at the same time; any more only beside one that is slow.
const WORTH_A_SET = 16;
const SLOW_SET_MS = 50;
const MAX_RUNNING_SETS = 3;
// A set that has failed is tried again in this many parts, so that few rounds lead to the call at fault.
const PARTS = 8;
const MAX_WAIT_MS = 4000;
const MAX_PAUSE_MS = 100;
// The wait starts again at a call's turn. This bounds the turns, or a busy queue's calls would run long after their 503.
export const MAX_AGE_MS = 20_000;
// The server bounds calls, but a batch is a thousand items in one.
export const MAX_UNFINISHED = 20_000;

/**
 * Turns an operation on a set into a function of one item: calls that arrive during one commit share the next.
 * A lone call starts at once. Calls of the same queue never share a set, and keep their order.
 */
export function createBatcher<Item, Result>(
  operation: SetOperation<Item, Result>,
  queueOf?: (item: Item) => string,
  /** The least time between the starts of two sets, for work that nobody waits for. */
  gapMs = 0,
): (item: Item) => Promise<Result> {
  type Waiting = Call<Item, Result>;
  const ready: Waiting[] = [];
  const behind = new Map<string, Waiting[]>();
  // Parts run beside the sets that follow, two at a time, so that the others can pass one that waits for a lock.
  const inParts = pLimit(2);
  // A call that has met a lock by itself holds up nobody again: such calls take turns on one connection.
  const apart = pLimit(1);
  let running = 0;
  let fresh = 0;
  let scheduled = false;
  let unfinished = 0;
  // One error each, since a batch logs every distinct fault of its items.
  const tooLate = new Unavailable("waited too long for the database");
  const tooMany = new Unavailable("too many calls wait for the database");
  let startedAt = Number.NEGATIVE_INFINITY;

  function schedule() {
    const mayStart = fresh === 0 || (fresh === 1 && ready.length >= WORTH_A_SET);
    // However many calls wait for locks, the next set has a connection, and so do the other operations.
    const isFull = running > 0 && running + inParts.activeCount + apart.activeCount >= MAX_RUNNING_SETS;
    if (scheduled || !mayStart || isFull || ready.length === 0) return;
    scheduled = true;
    const waitMs = startedAt + gapMs - performance.now();
    if (waitMs > 0) setTimeout(startSet, waitMs);
    else setImmediate(startSet);
  }

  function makeReady(call: Waiting) {
    ready.push(call);
    schedule();
  }

  function succeed(call: Waiting, result: Result) {
    unfinished--;
    call.resolve(result);
    passTurn(call);
  }

  function fail(call: Waiting, error: unknown) {
    // Those behind it would each wait out the same outage or the same lock.
    const followers =
      call.queue !== undefined && isUnavailable(error) ? behind.get(call.queue)?.splice(0) : [];
    for (const failed of [call, ...(followers ?? [])]) {
      unfinished--;
      failed.reject(error);
    }
    passTurn(call);
  }

  function passTurn({ queue }: Waiting) {
    if (queue === undefined) return;
    const next = behind.get(queue)?.shift();
    if (next) makeReady(Object.assign(next, { since: performance.now() }));
    else behind.delete(queue);
  }

  function postpone(call: Waiting, then: (call: Waiting) => void) {
    // The pause is random, so that two processes which each hold what the other needs do not meet again.
    const pauseMs = Math.min(MAX_PAUSE_MS, 1 + (performance.now() - call.since) / 4) * (0.5 + Math.random());
    setTimeout(then, pauseMs, call);
  }

  function recover(set: Waiting[], error: unknown) {
    if (set.length > 1 && !isUnavailable(error)) {
      // The set was rolled back. Its parts get through, but for the one that has the call at fault.
      const size = Math.ceil(set.length / PARTS);
      for (let start = 0; start < set.length; start += size) inParts(run, set.slice(start, start + size));
    } else if (isContention(error)) for (const call of set) postpone(call, () => apart(run, [call]));
    else for (const call of set) fail(call, error);
  }

  async function run(calls: Waiting[]): Promise<void> {
    const now = performance.now();
    const set: Waiting[] = [];
    for (const call of calls) {
      if (now - call.since < MAX_WAIT_MS && now - call.arrivedAt < MAX_AGE_MS) set.push(call);
      else fail(call, tooLate);
    }
    if (set.length === 0) return;
    let results: (Result | Locked)[];
    try {
      results = await operation(set.map((call) => call.item));
    } catch (error) {
      return recover(set, error);
    }
    for (const [index, call] of set.entries()) {
      if (results[index] === LOCKED) postpone(call, makeReady);
      else succeed(call, results[index] as Result);
    }
  }

  async function startSet() {
    running++;
    fresh++;
    scheduled = false;
    startedAt = performance.now();
    const set = ready.splice(0, MAX_SET_SIZE);
    schedule();
    let slow = false;
    const timer = setTimeout(() => {
      slow = true;
      fresh--;
      schedule();
    }, SLOW_SET_MS);
    await run(set);
    clearTimeout(timer);
    if (!slow) fresh--;
    running--;
    schedule();
  }

  return (item) => {
    if (unfinished >= MAX_UNFINISHED) return Promise.reject(tooMany);
    unfinished++;
    const now = performance.now();
    const call: Waiting = {
      ...Promise.withResolvers<Result>(),
      item,
      queue: queueOf?.(item),
      arrivedAt: now,
      since: now,
    };
    const waiting = call.queue === undefined ? undefined : behind.get(call.queue);
    if (waiting) waiting.push(call);
    else {
      if (call.queue !== undefined) behind.set(call.queue, []);
      makeReady(call);
    }
    return call.promise;
  };
}
