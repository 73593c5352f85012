import types from "@types/node/package.json" with { type: "json" };
import { expect, test } from "vitest";
import { OLDEST_MAJOR } from "./node-runtime.ts";

test("the types are those of the oldest Node.js that is used as it is, so that a newer API fails the type check", () => {
  expect(types.version).toMatch(new RegExp(`^${OLDEST_MAJOR}\\.0\\.`));
});
