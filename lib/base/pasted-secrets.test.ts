import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isPlainDomain, maskSecrets, mayBePrivate } from "./pasted-secrets.ts";

const hex = (length) => fc.stringMatching(new RegExp(`^[0-9a-f]{${length}}$`));
const code = fc.stringMatching(/^\d{6}$/);
const secret = fc.oneof(
  code,
  fc
    .tuple(code, fc.constantFrom(..." .ー−"))
    .map(([digits, gap]) => digits.slice(0, 3) + gap + digits.slice(3)),
  code.map((digits) => [...digits].map((digit) => "٠١٢٣٤٥٦٧٨٩"[digit]).join("")),
  hex(48).map((digits) => `pp_${digits}`),
  hex(40).map((token) => `https://verify.acme.example/v/${token}`),
  hex(39),
);

test("no code, key or link survives in a reason, or passes for a search or a domain that may be shown", () => {
  const property = fc.property(secret, fc.constantFrom("", "Her code is ", "Ticket 12, "), (text, before) => {
    expect(maskSecrets(`${before}${text}.`).replace(before, "")).not.toMatch(/\p{Nd}/u);
    expect([mayBePrivate(before + text), isPlainDomain(text)]).toEqual([true, false]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a code is masked in a reason however its digits are grouped", () => {
  const property = fc.property(fc.stringMatching(/^\d(?:[ .ー\u200b-]{0,4}\d){5}$/), (typed) => {
    expect(maskSecrets(`Read out #${typed}, twice`)).toBe("Read out #***, twice");
  });
  fc.assert(property, { seed: 1 });
});

test.each(["Ticket #4821", "Called on 2027-01-04", "Case 48211377"])("%s is kept", (reason) =>
  expect(maskSecrets(reason)).toBe(reason),
);

test.each(["163.com", "bücher.example.test", "xn--bcher-kva.xn--p1ai"])("%s is a domain", (domain) =>
  expect(isPlainDomain(domain)).toBe(true),
);
