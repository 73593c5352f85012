import * as fc from "fast-check";
import { expect, test } from "vitest";
import { suggestAddress } from "./suggest-address.ts";

test.each([
  ..."gmial.com gamil.com gmai.com gmaill.com gnail.com gmail.con gmail.cmo gmail.co gmial.con GMIAL.COM"
    .split(" ")
    .map((typed) => [typed, "gmail.com"]),
  ["hotmial.com", "hotmail.com"],
  ["outlok.de", "outlook.de"],
  ["yhaoo.co.uk", "yahoo.co.uk"],
  ["iclod.com", "icloud.com"],
  ["acme.con", "acme.com"],
])("%s is taken for %s, and the local part stays as typed", (typed, meant) => {
  expect(suggestAddress(` Jo+Zoë@${typed} `)).toBe(`Jo+Zoë@${meant}`);
});

test.each(
  `Gmail.COM example.test example.com ibm.com sap.com libero.it uol.com.br mail.com email.com gmx.de qq.com
   acme.pt acme.sa acme.com.tr acme.io acme.dev yahoo.co.jp hotmail.pt bücher.example.test bücher.con`.split(
    /\s+/,
  ),
)("%s gets no hint", (domain) => {
  expect(suggestAddress(`jo@${domain}`)).toBeUndefined();
});

test("any text gets no hint, or one that differs from it after the @ alone", () => {
  const domain = fc.oneof(fc.string({ unit: "binary" }), fc.stringMatching(/^[gmail.()+@]{0,8}\.?co[mn]?$/));
  const holds = (typed) => {
    const hint = suggestAddress(`Jo@${typed}`);
    return hint === undefined || (hint.startsWith("Jo@") && hint !== `Jo@${typed}`);
  };
  fc.assert(fc.property(domain, holds), { seed: 3, numRuns: 500 });
});
