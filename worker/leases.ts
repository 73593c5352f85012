import type { Claim } from "../lib/deliveries/claim.ts";
import { LEASE_SECONDS, RENEW_EVERY_MS } from "../lib/deliveries/policy.ts";
import { renewLeases } from "../lib/deliveries/renew.ts";
import { repeat } from "../lib/queue/repeat.ts";
import type { Services } from "../lib/services.ts";

/** Renews this worker's leases, and knows until when each is certainly its own. */
export function keepLeases(services: Services) {
  // Counted from before the database was asked, so that it never runs past the stored lease.
  const certainUntil = new Map<Claim, number>();
  const hold = (claim: Claim, askedAt: number) =>
    void certainUntil.set(claim, askedAt + LEASE_SECONDS * 1000);

  const renewing = repeat(services.log, "renewing leases", RENEW_EVERY_MS, async () => {
    const claims = [...certainUntil.keys()];
    if (claims.length === 0) return;
    const askedAt = performance.now();
    for (const claim of await renewLeases(services, claims))
      if (certainUntil.has(claim)) hold(claim, askedAt);
  });

  return {
    hold,
    holds: (claim: Claim) => performance.now() < (certainUntil.get(claim) ?? 0),
    release: (claim: Claim) => void certainUntil.delete(claim),
    stop: renewing.stop,
  };
}
