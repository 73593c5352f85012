import * as fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { MAX_CALLS_AT_WORK, MIN_CALLS_AT_WORK } from "./calls-at-work.ts";
import { LIGHT_CALLS } from "./reserve.ts";
import { CEILINGS, createWorkload } from "./workload.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const key = (id) => ({ id, hasKey: true });
const network = (id) => ({ id, hasKey: false });
const HOST_APP = key("host app");

/** Offers `count` calls at once, and gives those that were taken. */
const burst = (workload, requester, count) =>
  Array.from({ length: count }).flatMap(() => (workload.hasRoom(requester) ? workload.begin(requester) : []));

/** A queue on a simulated clock, in steps of 10 ms. It gives the waits of the calls that it served. */
function simulate(workload, queue, { seconds, offered, capacity }) {
  const result = { shed: 0, waits: [] };
  for (let step = 0; step < seconds * 100; step++) {
    for (let call = 0; call < offered / 100; call++) {
      if (workload.hasRoom(HOST_APP)) queue.push(workload.begin(HOST_APP));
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
  for (; workload.hasRoom(HOST_APP); taken++) workload.begin(HOST_APP);
  expect(taken).toBe(MAX_CALLS_AT_WORK);
});

test("a few slow calls shed nobody", () => {
  const workload = createWorkload();
  for (let slow = 0; slow < MIN_CALLS_AT_WORK - 1; slow++) workload.begin(HOST_APP);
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

test.each([
  ["a caller without a key", network("flood")],
  ["a key", key("flood")],
])("once 300 calls of %s are stuck, it alone is shed", (_, flooder) => {
  const workload = createWorkload();
  expect(burst(workload, flooder, 300)).toHaveLength(300);
  vi.advanceTimersByTime(2000);
  expect(burst(workload, flooder, 10)).toHaveLength(0);
  expect(burst(workload, HOST_APP, 1000)).toHaveLength(1000);
  expect(burst(workload, network("class"), 40)).toHaveLength(40);
});

test("a key whose late calls all end at once does not get a whole burst again", () => {
  const workload = createWorkload();
  const late = burst(workload, HOST_APP, 300);
  vi.advanceTimersByTime(2000);
  expect(burst(workload, HOST_APP, 1)).toHaveLength(0);
  for (const work of late) workload.end(work, false);
  expect(burst(workload, HOST_APP, MAX_CALLS_AT_WORK)).toHaveLength(MIN_CALLS_AT_WORK);
});

test("a flood that fills the process at once leaves room for a key and for a class", () => {
  const workload = createWorkload();
  expect(burst(workload, network("flood"), 3 * MAX_CALLS_AT_WORK)).toHaveLength(MAX_CALLS_AT_WORK);
  expect(burst(workload, network("class"), 40)).toHaveLength(40);
  expect(burst(workload, HOST_APP, MAX_CALLS_AT_WORK)).toHaveLength(MAX_CALLS_AT_WORK);
});

test("callers who have filled the reserve still leave a newcomer its share", () => {
  const workload = createWorkload();
  burst(workload, network("flood"), MAX_CALLS_AT_WORK);
  const taken = ["a", "b", "c", "d"].map((id) => burst(workload, network(id), 300).length);
  expect(taken).toEqual([50, 50, 33, 25]);
});

/** Each requester offers its calls a second to one queue that serves 1,000. It counts those shed after the onset. */
function shedOf(offers) {
  const [workload, queue] = [createWorkload(), []];
  const shed = Object.fromEntries(Object.keys(offers).map((name) => [name, 0]));
  let calls = 0;
  for (let step = 0; step < 3000; step++) {
    for (const [name, [requesterOf, perSecond]] of Object.entries(offers)) {
      for (let call = 0; call < perSecond / 100; call++) {
        const taken = burst(workload, requesterOf(calls++), 1);
        queue.push(...taken);
        if (step >= 1500) shed[name] += 1 - taken.length;
      }
    }
    vi.advanceTimersByTime(10);
    for (const work of queue.splice(0, 10)) workload.end(work, true);
  }
  return shed;
}

test.each([
  ["one network", () => network("flood")],
  ["another key", () => key("flood")],
])("ten times the capacity from %s costs a busy key and people nothing", (_, flooder) => {
  const people = (call) => network(`person ${call}`);
  const shed = shedOf({ flood: [flooder, 10_000], hostApp: [() => HOST_APP, 300], people: [people, 100] });
  expect(shed).toMatchObject({ hostApp: 0, people: 0 });
  expect(shed.flood).toBeGreaterThan(100_000);
});

test("ten times the capacity from ever new networks costs a key that uses most of it nothing", () => {
  const shed = shedOf({ flood: [(call) => network(`${call}`), 10_000], hostApp: [() => HOST_APP, 700] });
  expect(shed.hostApp).toBe(0);
  expect(shed.flood).toBeGreaterThan(100_000);
});

test("whatever comes, the calls at work are bounded, a light key is taken, and nothing stays counted", () => {
  const requester = fc.record({ id: fc.constantFrom(..."abcdef"), hasKey: fc.boolean() });
  const step = fc.record({ requester, count: fc.nat(2500), ms: fc.nat(2000), ended: fc.nat(500) });
  const property = fc.property(fc.array(step, { maxLength: 15 }), (steps) => {
    const [workload, queue] = [createWorkload(), []];
    for (const { requester, count, ms, ended } of steps) {
      queue.push(...burst(workload, requester, count));
      expect(queue.length).toBeLessThanOrEqual(CEILINGS.withKey + 6 * LIGHT_CALLS);
      expect(queue.filter((work) => !work.requester.hasKey).length).toBeLessThanOrEqual(CEILINGS.withoutKey);
      expect(workload.hasRoom(HOST_APP)).toBe(true);
      vi.advanceTimersByTime(ms);
      for (const work of queue.splice(0, ended)) workload.end(work, true);
    }
    for (const work of queue) workload.end(work, false);
    vi.advanceTimersByTime(10_000);
    expect(burst(workload, network("flood"), 3000)).toHaveLength(MAX_CALLS_AT_WORK);
    expect(burst(workload, network("a"), 60)).toHaveLength(LIGHT_CALLS);
    expect(burst(workload, network("b"), 60)).toHaveLength(LIGHT_CALLS);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
