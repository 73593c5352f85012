import { expect, onTestFinished, test, vi } from "vitest";
import { createBatcher, MAX_AGE_MS, MAX_UNFINISHED } from "./batcher.ts";

const numbers = (count) => Array.from({ length: count }, (_, number) => number);
const outcomesOf = async (calls) =>
  (await Promise.allSettled(calls)).map(({ status, reason }) => reason?.name ?? status);

function freezeClock() {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
}

test("calls that queue behind one key do not run long after they came", async () => {
  freezeClock();
  const ran = [];
  const call = createBatcher(
    async (set) => {
      vi.advanceTimersByTime(MAX_AGE_MS / 10);
      ran.push(...set);
      return set;
    },
    () => "one user",
  );
  const outcomes = await outcomesOf(numbers(50).map(call));
  expect(ran).toEqual(numbers(10));
  expect(new Set(outcomes.slice(10))).toEqual(new Set(["Unavailable"]));
  expect(await call(50)).toBe(50);
});

test("only so many items wait, and each that ends makes room", async () => {
  freezeClock();
  const call = createBatcher(async (set) => set);
  for (const _round of [1, 2]) {
    const outcomes = await outcomesOf(numbers(MAX_UNFINISHED + 1).map(call));
    expect(outcomes.indexOf("Unavailable")).toBe(MAX_UNFINISHED);
  }
});
