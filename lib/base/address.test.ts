import * as fc from "fast-check";
import { expect, test } from "vitest";
import { maskAddress, parseAddress } from "./address.ts";

const keyOf = (typed) => parseAddress(typed).identity;

test.each([
  ["Fay.Lin@Example.TEST", "Fay.Lin@example.test", "fay.lin@example.test"],
  [" \t\u00a0\u200b\ufeffjo@example.test\u200b\r\n", "jo@example.test", "jo@example.test"],
  ["hal@bücher.example.test", "hal@xn--bcher-kva.example.test", "hal@xn--bcher-kva.example.test"],
  ["zoe\u0308@example.test", "zoë@example.test", "ZOË@example.test"],
])("%j is mailed as %s and has the key of %s", (typed, email, same) => {
  expect(parseAddress(typed)).toMatchObject({ email, identity: keyOf(same) });
});

test.each([
  ["eli+shop@example.test", "eli@example.test"],
  ["f.ay@example.test", "fay@example.test"],
  ["straße@example.test", "strasse@example.test"],
  ["İ@example.test", "i@example.test"],
])("%s and %s are different mailboxes", (one, other) => {
  expect(new Set([keyOf(one), keyOf(other), undefined]).size).toBe(3);
});

test.each([
  ["Jo <jo@example.test>", "display_name"],
  ["mailto:jo@example.test", "mailto"],
  ["a@example.test;b@example.test", "several"],
  ["jo(home)@example.test", "comment"],
  ['"jo"@example.test', "quoted"],
  ["jo@[192.0.2.1]", "ip_literal"],
  ["jo@example.test\r\nBcc: x", "line_break"],
  ["jo@example", "no_dot"],
  [`${"a".repeat(64)}@${"b.".repeat(95)}test`, "too_long"],
  ["jo＠example.test", "lookalike"],
  ["ｊo@example.test", "lookalike"],
  ["jo@example.test/x", "malformed"],
])("%j is refused as %s", (typed, fault) => {
  expect(parseAddress(typed)).toEqual({ fault });
});

test("what is mailed parses to itself, and has nothing that could end an SMTP path", () => {
  const part = fc.oneof(fc.stringMatching(/^[a-zA-Z+.']{1,6}$/), fc.string({ unit: "binary", maxLength: 3 }));
  const typed = fc.tuple(part, part, part).map(([a, b, c]) => `${a}${b}@${c}.example.test`);
  const property = fc.property(typed, (text) => {
    const address = parseAddress(text);
    fc.pre(!address.fault);
    expect(parseAddress(address.email)).toEqual(address);
    expect(address.email).toMatch(/^[^\s<>,;"@]+@[a-z0-9._-]+$/);
    expect(maskAddress(address.email)).toMatch(/^.?\*\*\*@/u);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("letter case and padding never change a key", () => {
  const padding = fc.string({ unit: fc.constantFrom(" ", "\t", "\u00a0", "\u200b") });
  const address = fc.stringMatching(/^[a-z][a-z+']{0,9}@[a-z]{1,9}\.test$/);
  const spellings = address.chain((text) => fc.tuple(fc.constant(text), fc.mixedCase(fc.constant(text))));
  const property = fc.property(spellings, padding, padding, ([text, typed], before, after) => {
    expect(keyOf(before + typed + after)).toHaveLength(32);
    expect(keyOf(before + typed + after)).toBe(keyOf(text));
  });
  fc.assert(property, { seed: 2 });
});
