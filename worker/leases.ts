import { repeat } from "../lib/base/repeat.ts";
import type { Log } from "../lib/observability/log.ts";
import { LEASE_SECONDS, RENEW_EVERY_MS } from "../lib/queue/leases.ts";

/** Renews this worker's leases, and knows until when each is certainly its own. */
export function keepLeases<Claim>(log: Log, renew: (claims: Claim[]) => Promise<Claim[]>) {
  // Counted from before the database was asked, so that it never runs past the stored lease.
  const certainUntil = new Map<Claim, number>();
  const hold = (claim: Claim, askedAt: number) =>
    void certainUntil.set(claim, askedAt + LEASE_SECONDS * 1000);

  const renewing = repeat(log, "renewing leases", RENEW_EVERY_MS, async () => {
    const claims = [...certainUntil.keys()];
    if (claims.length === 0) return;
    const askedAt = performance.now();
    for (const claim of await renew(claims)) if (certainUntil.has(claim)) hold(claim, askedAt);
  });

  return {
    hold,
    holds: (claim: Claim) => performance.now() < (certainUntil.get(claim) ?? 0),
    release: (claim: Claim) => void certainUntil.delete(claim),
    stop: renewing.stop,
  };
}
