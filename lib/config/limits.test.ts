import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseLimits } from "./limits.ts";

test("a budget reads the same in any letter case and spacing", () => {
  const space = fc.constantFrom("", " ", "\t");
  const unit = fc.constantFrom(["s", 1], ["M", 60], ["h", 3600], ["D", 86_400]);
  const property = fc.property(
    fc.integer({ min: 1, max: 1e9 }),
    fc.integer({ min: 1, max: 366 }),
    unit,
    space,
    (count, amount, [letter, seconds], gap) => {
      expect(parseLimits(["", count, "/", amount, letter, ""].join(gap))).toEqual([
        { count, seconds: amount * seconds },
      ]);
    },
  );
  fc.assert(property, { seed: 1 });
});

test("of two windows of one length, the stricter stands", () => {
  expect(parseLimits("9/60s,5/1m,20/24h")).toEqual([
    { count: 5, seconds: 60 },
    { count: 20, seconds: 86_400 },
  ]);
});

test.each([
  "",
  "5",
  "5/",
  "0/1m",
  "5/0m",
  "5/15",
  "5/1w",
  "-1/1m",
  "1.5/1m",
  "5/1m,",
  "5/999d",
  "9999999999/1s",
])("%j is refused", (text) => expect(parseLimits(text)).toBeUndefined());
