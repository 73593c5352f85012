import * as fc from "fast-check";
import { expect, test } from "vitest";
import { settingsSchema } from "../lib/config/settings.ts";
import { callerAddress } from "./caller-address.ts";

const callerOf = (trusted, remoteAddress, forwarded) =>
  callerAddress(
    { socket: { remoteAddress }, headers: { "x-forwarded-for": forwarded } },
    settingsSchema.shape.POSTPROOF_TRUSTED_PROXIES.parse(trusted),
  );

test("nothing that a caller writes changes who they are", () => {
  const forged = fc.array(fc.oneof(fc.ipV4(), fc.ipV6(), fc.string())).map((parts) => parts.join(", "));
  const property = fc.property(forged, (claim) => {
    expect(callerOf("none", "192.0.2.1", claim)).toBe("192.0.2.1");
    expect(callerOf("10.0.0.0/8", "192.0.2.1", claim)).toBe("192.0.2.1");
    expect(callerOf("10.0.0.0/8", "10.0.0.1", `${claim}, 192.0.2.1, 10.0.0.2`)).toBe("192.0.2.1");
    expect(callerOf("2", "10.0.0.1", `${claim}, 192.0.2.1, 198.51.100.1`)).toBe("192.0.2.1");
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ["192.0.2.1:50123", "192.0.2.1"],
  ["[2001:db8::1]:443", "2001:db8::1"],
  ["unknown", "::ffff:10.0.0.1"],
  [undefined, "::ffff:10.0.0.1"],
])("a proxy's %j means %s", (forwarded, caller) => {
  expect(callerOf("10.0.0.0/8", "::ffff:10.0.0.1", forwarded)).toBe(caller);
});
