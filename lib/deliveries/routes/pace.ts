import type { Transaction } from "../../db/database.ts";
import { float, text } from "../../db/fields.ts";
import { statement } from "../../db/statement.ts";

// Mail is claimed at most this far ahead of its slot, so a person who signs up now waits behind no more of it.
const HORIZON_MS = 100;

const LOCK_NEXT_SLOT = statement(
  {
    takes: { route: text() },
    gives: { waitMs: float("1000 * date_part('epoch', r.next_slot_at - clock_timestamp())") },
  },
  ({ route }, columns) => `
    insert into postproof.routes as r (name) values (${route})
    on conflict (name) do update set next_slot_at = greatest(r.next_slot_at, clock_timestamp())
    returning ${columns}`,
);

const USE_SLOTS = statement(
  { takes: { route: text(), milliseconds: float() } },
  ({ route, milliseconds }) => `
    update postproof.routes set next_slot_at = next_slot_at + ${milliseconds} * interval '1 millisecond'
    where name = ${route}`,
);

/**
 * The next free slots of a route that takes `perSecond` mails. They are evenly spaced, since providers count by the
 * second. The route's row stays locked until the claim commits, so all workers draw from one sequence of slots.
 */
export async function openSlots(tx: Transaction, route: string, perSecond: number) {
  const [{ waitMs } = { waitMs: 0 }] = await tx.run(LOCK_NEXT_SLOT, { route });
  const firstAt = performance.now() + waitMs;
  const gapMs = 1000 / perSecond;
  return {
    count: Math.max(0, Math.ceil((HORIZON_MS - waitMs) / gapMs)),
    /** Gives the first slots to these claims, and leaves the rest to other workers. */
    fill(claims: { notBefore?: number }[]) {
      for (const [index, claim] of claims.entries()) claim.notBefore = firstAt + index * gapMs;
      tx.write(USE_SLOTS, { route, milliseconds: claims.length * gapMs });
    },
  };
}
