/** Past this, a call would only wait out its deadline, and hold memory meanwhile. */
export const MAX_CALLS_AT_WORK = 2000;
/** This many calls are always taken, and this many must be late before it counts as overload. */
export const MIN_CALLS_AT_WORK = 100;
const LATE_MS = 1500;
/** Overload is over once nothing has been refused for this long. */
const CALM_MS = 3000;

/**
 * Calls at work, oldest first. A burst gets all the room there is. But once calls are late, a longer queue
 * would only make every one of them miss its deadline: then it holds no more than the `limit` of `hasRoom`.
 */
export function createCallsAtWork<Call extends { since: number }>() {
  const calls = new Set<Call>();
  let overloadedUntil = 0;
  let lookAgainAt = 0;

  function manyAreLate(now: number) {
    if (now < lookAgainAt) return false;
    const [marker] = calls.values().drop(MIN_CALLS_AT_WORK - 1);
    lookAgainAt = (marker?.since ?? now) + LATE_MS;
    return now >= lookAgainAt;
  }

  function hasRoom(now: number, limit: number): boolean {
    const fits = calls.size < Math.max(MIN_CALLS_AT_WORK, limit);
    if (fits || (now >= overloadedUntil && !manyAreLate(now))) return calls.size < MAX_CALLS_AT_WORK;
    overloadedUntil = now + CALM_MS;
    return false;
  }

  return { calls, hasRoom };
}
