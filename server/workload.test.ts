import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createWorkload, MAX_CALLS_AT_WORK, MIN_CALLS_AT_WORK } from "./workload.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A queue on a simulated clock, in steps of 10 ms. It gives the waits of the calls that it served. */
function simulate(workload, queue, { seconds, offered, capacity }) {
  const result = { shed: 0, waits: [] };
  for (let step = 0; step < seconds * 100; step++) {
    for (let call = 0; call < offered / 100; call++) {
      if (workload.hasRoom()) queue.push(workload.begin());
      else result.shed++;
    }
    vi.advanceTimersByTime(10);
    for (const work of queue.splice(0, capacity / 100)) {
      workload.end(work, true);
      result.waits.push(performance.now() - work.since);
    }
  }
  return result;
}

test("an idle server takes a whole burst, up to its limit", () => {
  const workload = createWorkload();
  let taken = 0;
  for (; workload.hasRoom(); taken++) workload.begin();
  expect(taken).toBe(MAX_CALLS_AT_WORK);
});

test("a few slow calls shed nobody", () => {
  const workload = createWorkload();
  for (let slow = 0; slow < MIN_CALLS_AT_WORK - 1; slow++) workload.begin();
  vi.advanceTimersByTime(60_000);
  expect(simulate(workload, [], { seconds: 10, offered: 900, capacity: 1000 }).shed).toBe(0);
});

test.each([200, 1000])(
  "at ten times %i calls a second, it serves as many and none waits long",
  (capacity) => {
    const [workload, queue] = [createWorkload(), []];
    simulate(workload, queue, { seconds: 15, offered: 10 * capacity, capacity });
    const { waits } = simulate(workload, queue, { seconds: 30, offered: 10 * capacity, capacity });
    expect(waits).toHaveLength(30 * capacity);
    expect(Math.max(...waits)).toBeLessThan(1500);

    simulate(workload, queue, { seconds: 5, offered: capacity / 2, capacity });
    expect(simulate(workload, queue, { seconds: 1, offered: 1500, capacity }).shed).toBe(0);
  },
);
