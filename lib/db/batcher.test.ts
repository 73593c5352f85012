import { expect, onTestFinished, test, vi } from "vitest";
import { systemForTest } from "../../test/support/system.ts";
import { createBatcher, MAX_AGE_MS, MAX_UNFINISHED } from "./batcher.ts";

const numbers = (count) => Array.from({ length: count }, (_, number) => number);
const outcomesOf = async (calls) =>
  (await Promise.allSettled(calls)).map(({ status, reason }) => reason?.name ?? status);

function freezeClock() {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
}

test("calls that queue behind one user do not run long after they came", async () => {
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

test("work that has committed is not run again, though an action after the commit throws", async () => {
  const { runtime, sql } = await systemForTest({}, { worker: false });
  await sql("create table done (number int)");
  const call = createBatcher((set) =>
    runtime.db.transaction(async (tx) => {
      tx.query("insert into done select unnest($1::int[])", [set]).catch(() => {});
      tx.afterCommit(() => {
        throw new Error("the log is closed");
      });
      return set;
    }),
  );
  expect(await Promise.all(numbers(20).map(call))).toEqual(numbers(20));
  expect(await sql("select from done")).toHaveLength(20);
});

test("however many calls of a set are at fault, each other is done once, on few connections", async () => {
  freezeClock();
  const done = [];
  let [running, mostRunning] = [0, 0];
  const isBad = (number) => number % 7 === 0;
  const call = createBatcher(async (set) => {
    mostRunning = Math.max(mostRunning, ++running);
    await new Promise(setImmediate);
    running--;
    if (set.some(isBad)) throw new Error("refused");
    done.push(...set);
    return set;
  });
  expect(await outcomesOf(numbers(500).map(call))).toEqual(
    numbers(500).map((number) => (isBad(number) ? "Error" : "fulfilled")),
  );
  expect(done.toSorted((a, b) => a - b)).toEqual(numbers(500).filter((number) => !isBad(number)));
  expect(mostRunning).toBe(2);
});
