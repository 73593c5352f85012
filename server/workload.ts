/** Past this, a call would only wait out its deadline, and hold memory meanwhile. */
export const MAX_CALLS_AT_WORK = 2000;
/** This many calls are always taken, and this many must be late before it counts as overload. */
export const MIN_CALLS_AT_WORK = 100;
const LATE_MS = 1500;
/** Overload is over once nothing has been refused for this long. */
const CALM_MS = 3000;
const MEASURE_MS = 1000;

export type Work = { since: number };

/**
 * Decides whether there is room for one more call. A burst gets all the room there is. But once calls are late,
 * a longer queue would only make every one of them miss its deadline: then it holds what a second can serve.
 */
export function createWorkload() {
  const atWork = new Set<Work>();
  let served = { now: 0, before: 0, since: performance.now() };
  let overloadedUntil = 0;
  let lookAgainAt = 0;

  function servedPerSecond(now: number) {
    const elapsed = now - served.since;
    if (elapsed >= MEASURE_MS) served = { now: 0, before: (served.now * 1000) / elapsed, since: now };
    return Math.max(served.now, served.before);
  }

  function manyAreLate(now: number) {
    if (now < lookAgainAt) return false;
    const [marker] = atWork.values().drop(MIN_CALLS_AT_WORK - 1);
    lookAgainAt = (marker?.since ?? now) + LATE_MS;
    return now >= lookAgainAt;
  }

  return {
    hasRoom(): boolean {
      const now = performance.now();
      const fits = atWork.size < Math.max(MIN_CALLS_AT_WORK, servedPerSecond(now));
      if (fits || (now >= overloadedUntil && !manyAreLate(now))) return atWork.size < MAX_CALLS_AT_WORK;
      overloadedUntil = now + CALM_MS;
      return false;
    },
    begin(): Work {
      const work = { since: performance.now() };
      atWork.add(work);
      return work;
    },
    end(work: Work, wasServed: boolean) {
      if (atWork.delete(work) && wasServed) served.now++;
    },
  };
}
