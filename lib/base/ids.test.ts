import { validate, version } from "uuid";
import { expect, onTestFinished, test, vi } from "vitest";
import { newRowId } from "./ids.ts";

test("row IDs rise with time, and differ within one millisecond", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const together = Array.from({ length: 2000 }, newRowId);
  vi.advanceTimersByTime(1);
  const later = newRowId();

  expect(new Set(together).size).toBe(together.length);
  expect(together.filter((id) => !(validate(id) && version(id) === 7 && id < later))).toEqual([]);
});
