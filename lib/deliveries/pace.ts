import type { Transaction } from "../db/database.ts";

// Mail is claimed at most this far ahead of its slot, so a person who signs up now waits behind no more of it.
const HORIZON_MS = 100;

/** The next free slots under a cap on mails per second. */
export type Slots = {
  count: number;
  /** Gives the first slots to these claims, and leaves the rest to other workers. */
  fill(claims: { notBefore?: number }[]): Promise<void>;
};

/**
 * Mails leave evenly spaced and never in a burst, since providers count by the second.
 * The one row stays locked until the claim commits, so all workers draw from one sequence of slots.
 */
export async function openSlots(tx: Transaction, perSecond: number): Promise<Slots> {
  const [row] = await tx.query<{ waitMs: number }>(
    `insert into postproof.routes as p (name) values ('default')
     on conflict (name) do update set next_slot_at = greatest(p.next_slot_at, clock_timestamp())
     returning 1000 * date_part('epoch', next_slot_at - clock_timestamp()) as "waitMs"`,
  );
  const waitMs = row?.waitMs ?? 0;
  const firstAt = performance.now() + waitMs;
  const gapMs = 1000 / perSecond;
  return {
    count: Math.max(0, Math.ceil((HORIZON_MS - waitMs) / gapMs)),
    async fill(claims) {
      if (claims.length === 0) return;
      for (const [index, claim] of claims.entries()) claim.notBefore = firstAt + index * gapMs;
      await tx.query(
        "update postproof.routes set next_slot_at = next_slot_at + $1 * interval '1 millisecond' where name = 'default'",
        [claims.length * gapMs],
      );
    },
  };
}
