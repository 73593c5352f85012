import { expect, test } from "vitest";
import { hostApp, stranger } from "../../test/support/callers.ts";
import { parseAddress } from "../base/address.ts";
import { fingerprintOfRequest, fingerprintOfResend } from "./fingerprint.ts";

const plain = { caller: hostApp(), idempotencyKey: "1", address: parseAddress("Ada@example.test") };

test.each([
  ["8fe2f8be78db7e2174c47ccee79839dd", {}],
  [
    "8fe2f8be78db7e2174c47ccee79839dd",
    { method: "both", lifetimeSeconds: 1800, bulk: true, traceparent: "00" },
  ],
  ["cda8e076fc9773a97199a90c2739a0ae", { caller: stranger(), locale: "de", acceptLanguage: "fr" }],
  [
    "bc863d29ecb160fc3c9b9697b9abc50d",
    {
      externalId: "7",
      method: "code",
      lifetimeSeconds: 600,
      locale: "pt-BR",
      redirectUrl: "https://acme.example/done",
      metadata: { b: [{ z: 1, y: null }], a: "é", 10: 1, 9: 2 },
    },
  ],
])("a request has the fingerprint that 0.1.0 stored: %s", (stored, more) => {
  expect(fingerprintOfRequest({ ...plain, ...more })).toBe(stored);
});

test("so has a resend", () => {
  expect(fingerprintOfResend(plain, "01900000-0000-7000-8000-000000000000")).toBe(
    "b97bf34c6757029d99bb0e528e851ce7",
  );
});

test("a new field counts only where it is given", () => {
  const withFields = (fields) => fingerprintOfRequest({ ...plain, ...fields });
  expect(withFields({ one: undefined, two: null })).toBe(withFields({}));
  expect(withFields({ one: 1, two: 2 })).toBe(withFields({ two: 2, three: undefined, one: 1 }));
  const different = [{}, { one: 1 }, { two: 1 }, { one: 0 }, { one: "" }, { one: false }].map(withFields);
  expect(new Set(different).size).toBe(different.length);
});
