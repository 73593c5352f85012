import { o } from "../db/aliases.ts";
import type { Database } from "../db/database.ts";
import { listOf, present } from "../db/fields.ts";
import { statement } from "../db/statement.ts";

/** A worker that dies is noticed this long after its last renewal. */
export const LEASE_SECONDS = 15;
/** Several renewals may fail before a lease is lost. */
export const RENEW_EVERY_MS = 3000;

/** An SQL expression: the end of a lease that is taken or renewed now. */
export const LEASE_END = `now() + interval '${LEASE_SECONDS} seconds'`;

/** The right to make one try of one outbox row, of mail or of a webhook. */
export type Lease = { outboxId: string; leaseOwner: string };

export const leaseFields = { outboxId: o.id, leaseOwner: present(o.leaseOwner) };
export const nameOfLease = ({ outboxId, leaseOwner }: Lease) => `${outboxId} ${leaseOwner}`;

/** How the end of a try was taken. `lease_lost` means that another claim, the sweep or an erasure came first. */
export type Recorded = "recorded" | "lease_lost";

/** What one look at a queue gave. */
export type Claimed<Claim> = {
  claims: Claim[];
  /** Whether any job was taken, and whether none that is due was left. */
  took: boolean;
  drained: boolean;
  /** True where it is worth looking again in `POSTPONE_SECONDS`: a job was put back, or a pause held it back. */
  postponed: boolean;
};

export const POSTPONE_SECONDS = 0.05;
export const NO_ROOM: Claimed<never> = { claims: [], took: false, drained: false, postponed: false };
export const NOTHING_DUE: Claimed<never> = { ...NO_ROOM, drained: true };
export const NOT_YET: Claimed<never> = { ...NO_ROOM, postponed: true };

/**
 * Makes the function that extends the leases still owned in `table`, and gives those. It waits for no lock.
 * `keyOf` gives a lease's value of `keyColumn`, by which an index finds its row.
 */
export function leaseRenewal<Held extends Lease>(
  { table, keyColumn, endColumn }: Record<"table" | "keyColumn" | "endColumn", string>,
  keyOf: (lease: Held) => string,
) {
  const RENEW = statement(
    { takes: { keys: listOf(o.id), owners: listOf(o.id) }, gives: leaseFields },
    ({ keys, owners }, columns) => `
      update postproof.${table} o set ${endColumn} = ${LEASE_END}
      where ${keyColumn} = any(array(
        select held.key from unnest(${keys}, ${owners}) as held(key, owner)
        join postproof.${table} own on own.${keyColumn} = held.key and own.lease_owner = held.owner
        for no key update of own skip locked))
      returning ${columns}`,
  );
  return async (db: Database, leases: Held[]): Promise<Held[]> => {
    const keys = leases.map(keyOf);
    const owners = leases.map((lease) => lease.leaseOwner);
    const renewed = new Set((await db.transaction((tx) => tx.run(RENEW, { keys, owners }))).map(nameOfLease));
    return leases.filter((lease) => renewed.has(nameOfLease(lease)));
  };
}
