import { createCallsAtWork, MIN_CALLS_AT_WORK } from "./calls-at-work.ts";
import type { Requester } from "./requester.ts";
import { createReserve, LIGHT_CALLS } from "./reserve.ts";

/** Calls at work in all. From the first ceiling on, a call needs an API key; from the second, its key must be light. */
export const CEILINGS = { withoutKey: 3000, withKey: 5000 };
/** The part of a second's work that is kept for light requesters without a key. */
const RESERVE = 0.25;
const MEASURE_MS = 1000;

export type Work = { since: number; requester: Requester };
type CallsAtWork = ReturnType<typeof createCallsAtWork<Work>>;

/**
 * Decides whether there is room for one more call. Anybody's is taken while the process keeps up. Once it does not,
 * a key is judged by its own calls alone, light requesters without one share a reserve, and the rest are refused.
 */
export function createWorkload() {
  const all = createCallsAtWork<Work>();
  const ofKeys = new Map<string, CallsAtWork>();
  const reserve = createReserve();
  let served = { now: 0, before: 0, since: performance.now() };

  function servedPerSecond(now: number) {
    const elapsed = now - served.since;
    if (elapsed >= MEASURE_MS) served = { now: 0, before: (served.now * 1000) / elapsed, since: now };
    return Math.max(served.now, served.before);
  }

  function keyHasRoom(id: string, now: number, perSecond: number) {
    const own = ofKeys.get(id);
    if (!own || own.calls.size < LIGHT_CALLS) return true;
    const busyKeys = [...ofKeys.values()].filter(({ calls }) => calls.size >= LIGHT_CALLS).length;
    return own.hasRoom(now, perSecond / busyKeys) && all.calls.size < CEILINGS.withKey;
  }

  return {
    hasRoom({ id, hasKey }: Requester): boolean {
      const now = performance.now();
      const perSecond = servedPerSecond(now);
      if (all.hasRoom(now, perSecond)) return true;
      if (hasKey) return keyHasRoom(id, now, perSecond);
      const room = Math.max(MIN_CALLS_AT_WORK, RESERVE * perSecond);
      return all.calls.size < CEILINGS.withoutKey && reserve.hasRoom(id, room);
    },
    begin(requester: Requester): Work {
      const work = { since: performance.now(), requester };
      all.calls.add(work);
      if (requester.hasKey) {
        const own = ofKeys.get(requester.id) ?? createCallsAtWork<Work>();
        ofKeys.set(requester.id, own);
        own.calls.add(work);
      } else reserve.begin(requester.id);
      return work;
    },
    end(work: Work, wasServed: boolean) {
      if (!all.calls.delete(work)) return;
      if (wasServed) served.now++;
      const { id, hasKey } = work.requester;
      if (!hasKey) return reserve.end(id);
      // The key's entry stays. Its calls often end all at once, and it must not then start afresh as if it had been calm.
      ofKeys.get(id)?.calls.delete(work);
    },
  };
}
