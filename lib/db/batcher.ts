import { isUnavailable, Unavailable } from "../base/unavailable.ts";
import { isContention } from "./errors.ts";

/** An operation's answer for an item whose user is locked just now. It joins a later set. */
export const LOCKED = "locked";
export type Locked = typeof LOCKED;

export type SetOperation<Item, Result> = (items: Item[]) => Promise<(Result | Locked)[]>;

type Call<Item, Result> = PromiseWithResolvers<Result> & {
  item: Item;
  key?: string;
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
const MAX_WAIT_MS = 4000;
const MAX_PAUSE_MS = 100;
// The wait starts again at a call's turn. This bounds the turns, or a busy key's calls would run long after their 503.
export const MAX_AGE_MS = 20_000;
// The server bounds calls, but a batch is a thousand items in one.
export const MAX_UNFINISHED = 20_000;

/**
 * Turns an operation on a set into a function of one item: calls that arrive during one commit share the next.
 * A lone call starts at once. Calls with the same key never share a set, and keep their order.
 */
export function createBatcher<Item, Result>(
  operation: SetOperation<Item, Result>,
  keyOf?: (item: Item) => string,
  /** The least time between the starts of two sets, for work that nobody waits for. */
  gapMs = 0,
): (item: Item) => Promise<Result> {
  type Waiting = Call<Item, Result>;
  const ready: Waiting[] = [];
  const behind = new Map<string, Waiting[]>();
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
    if (scheduled || !mayStart || running >= MAX_RUNNING_SETS || ready.length === 0) return;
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
    const followers = call.key !== undefined && isUnavailable(error) ? behind.get(call.key)?.splice(0) : [];
    for (const failed of [call, ...(followers ?? [])]) {
      unfinished--;
      failed.reject(error);
    }
    passTurn(call);
  }

  function passTurn({ key }: Waiting) {
    if (key === undefined) return;
    const next = behind.get(key)?.shift();
    if (next) makeReady(Object.assign(next, { since: performance.now() }));
    else behind.delete(key);
  }

  function postpone(call: Waiting) {
    setTimeout(makeReady, Math.min(MAX_PAUSE_MS, 1 + (performance.now() - call.since) / 4), call);
  }

  async function run(set: Waiting[]): Promise<void> {
    try {
      const results = await operation(set.map((call) => call.item));
      for (const [index, call] of set.entries()) {
        if (results[index] === LOCKED) postpone(call);
        else succeed(call, results[index] as Result);
      }
    } catch (error) {
      if (set.length > 1 && !isUnavailable(error)) {
        // The set was rolled back. Halving it finds the item at fault, and lets the others through.
        const half = set.length >> 1;
        await Promise.all([run(set.slice(0, half)), run(set.slice(half))]);
      } else if (isContention(error)) set.forEach(postpone);
      else for (const call of set) fail(call, error);
    }
  }

  async function startSet() {
    running++;
    fresh++;
    scheduled = false;
    const set: Waiting[] = [];
    startedAt = performance.now();
    for (const call of ready.splice(0, MAX_SET_SIZE)) {
      if (startedAt - call.since < MAX_WAIT_MS && startedAt - call.arrivedAt < MAX_AGE_MS) set.push(call);
      else fail(call, tooLate);
    }
    schedule();
    let slow = false;
    const timer = setTimeout(() => {
      slow = true;
      fresh--;
      schedule();
    }, SLOW_SET_MS);
    if (set.length > 0) await run(set);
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
      key: keyOf?.(item),
      arrivedAt: now,
      since: now,
    };
    const queue = call.key === undefined ? undefined : behind.get(call.key);
    if (queue) queue.push(call);
    else {
      if (call.key !== undefined) behind.set(call.key, []);
      makeReady(call);
    }
    return call.promise;
  };
}
