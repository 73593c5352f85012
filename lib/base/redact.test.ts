import * as fc from "fast-check";
import { expect, test } from "vitest";
import { describeError, scrub } from "./redact.ts";

test("no quoting of an address, a token or a code survives in a reply", () => {
  const local = fc.stringMatching(/^zq[a-z0-9+'_ë-]{3,12}x$/);
  const around = fc.constantFrom(["<", ">"], ["'", "'"], ['"', '"'], ["(", ")"], ["to=", ","], ["", "..."]);
  const token = "ab".repeat(20);
  const property = fc.property(local, around, fc.string(), (local, [open, close], noise) => {
    const quoted = [
      `${local}@example.test`,
      `${local.toUpperCase()}%40example.test`,
      local,
      `/v/${token}`,
      "004217",
    ];
    const reply = `550 ${noise} ${quoted.map((text) => open + text + close).join("\r\n")}`;
    const scrubbed = scrub(reply, [local, token, "004217"]);
    for (const secret of [local, token, "004217", "\n"]) expect(scrubbed.toLowerCase()).not.toContain(secret);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the cause stays readable", () => {
  expect(scrub("550 5.1.1 <fay@example.test>: no such user")).toBe(
    "550 5.1.1 <***@example.test>: no such user",
  );
});

test("any text becomes one short line that PostgreSQL can store", () => {
  const property = fc.property(fc.string({ unit: "binary", size: "large" }), (text) => {
    expect(scrub(text)).toMatch(/^[^\p{Cc}\p{Cs}]{0,400}$/u);
  });
  fc.assert(property, { seed: 2 });
});

test("a wrapper that quotes a query's parameters is never shown", () => {
  const wrapped = new Error("Failed query, params: fay", { cause: new Error("SQLSTATE 23505") });
  expect(describeError(wrapped).message).toBe("SQLSTATE 23505");
});
