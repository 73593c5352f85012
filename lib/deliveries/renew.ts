import type { Services } from "../services.ts";
import type { Claim } from "./claim.ts";
import { LEASE_SECONDS } from "./policy.ts";

/** Extends the leases that these claims still own, and gives those claims. It waits for no lock. */
export async function renewLeases({ db }: Services, claims: Claim[]): Promise<Claim[]> {
  const rows = await db.transaction((tx) =>
    tx.query<{ lease: string }>(
      `update postproof.email_outbox set lease_until = now() + interval '${LEASE_SECONDS} seconds'
       where id = any(array(
         select o.id from unnest($1::uuid[], $2::uuid[]) as held(id, owner)
         join postproof.email_outbox o on o.id = held.id and o.lease_owner = held.owner
         for no key update of o skip locked))
       returning id || ' ' || lease_owner as lease`,
      [claims.map((claim) => claim.outboxId), claims.map((claim) => claim.leaseOwner)],
    ),
  );
  const renewed = new Set(rows.map((row) => row.lease));
  return claims.filter((claim) => renewed.has(`${claim.outboxId} ${claim.leaseOwner}`));
}
