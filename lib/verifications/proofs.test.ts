import * as fc from "fast-check";
import { expect, test } from "vitest";
import { deriveProofs, parseCode, parseToken, tokenDigest } from "./proofs.ts";

test("a code reads the same in any script's digits, spaced, padded or in a sentence", () => {
  const script = fc.constantFrom(
    ...Intl.supportedValuesOf("numberingSystem").filter((name) => name !== "hanidec"),
  );
  const gap = fc.constantFrom("", " ", "\u00a0", "-", "ー", "ｰ", "−", "―", "\u200b", "\r\n");
  const sentence = fc.constantFrom("#", "Code: #. Valid for 30 minutes.", "コードは#です（30分間有効）");
  const property = fc.property(
    fc.integer({ min: 0, max: 999_999 }),
    script,
    gap,
    sentence,
    (number, numberingSystem, gap, sentence) => {
      const options = { numberingSystem, minimumIntegerDigits: 6, useGrouping: false };
      const typed = ["", ...number.toLocaleString("en", options), ""].join(gap);
      expect(parseCode(sentence.replace("#", typed))).toBe(String(number).padStart(6, "0"));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each(["004217. 30 minutes", "004217 or 004217", "004217, until 12.30.45"])(
  "%j holds one code",
  (typed) => {
    expect(parseCode(typed)).toBe("004217");
  },
);

test.each(["4217", "0042170", "004 2170", "00421x", "004x217", "004217 or 004218", ""])(
  "%j is no code",
  (typed) => {
    expect(parseCode(typed)).toBeUndefined();
  },
);

test("a token survives the punctuation that mail clients pull in, and not being cut short", () => {
  const { token } = deriveProofs("secret", "seed");
  for (const tail of [".", ">", ").", "%3E", "?utm=1", " "]) expect(parseToken(token + tail)).toBe(token);
  expect(parseToken(token.toUpperCase())).toBe(token);
  expect(parseToken(token.slice(0, -1))).toBeUndefined();
});

test("a seed gives the same proofs again, and none without the secret", () => {
  const property = fc.property(fc.uuid(), (seed) => {
    const proofs = deriveProofs("one", seed);
    expect(`${proofs.token} ${proofs.code}`).toMatch(/^[0-9a-f]{40} \d{6}$/);
    expect(deriveProofs("one", seed)).toEqual(proofs);
    expect(deriveProofs("other", seed).token).not.toBe(proofs.token);
  });
  fc.assert(property, { seed: 2 });
});

test("a seed gives the link, code and digest that it gave in 0.1.0", () => {
  expect(deriveProofs("secret", "seed")).toEqual({
    token: "d507a2b36ccd164cf8979ad1fb822b689188fbfe",
    code: "813625",
  });
  expect(tokenDigest("secret", "t")).toBe("58b9a18f30dae8145cd3f74e31ad1a77");
});
