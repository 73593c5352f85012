import { expect, test } from "vitest";
import { ROUTE_REASONS } from "../contract/route-reasons.ts";
import { failureClassOf } from "./failure-class.ts";

test.each([...ROUTE_REASONS, "recipient_stalled", "mailbox_full"])(
  "a try that ends in %s counts once, as the provider's",
  (label) => {
    expect(failureClassOf({ name: "delivery.retried", label })).toBe("provider");
    expect(failureClassOf({ name: "route.tries", label: "default retry" })).toBeUndefined();
    expect(failureClassOf({ name: "route.rested", label: `default ${label}` })).toBeUndefined();
  },
);
