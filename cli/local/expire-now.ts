import type { Sql } from "../../lib/db/database.ts";

/** Moves a sent attempt's expiry into the past. The service then finds it expired by its ordinary rules. */
export async function expireNow(db: Sql, attemptId: string) {
  const moved = await db.query(
    `update postproof.verification_attempts set expires_at = least(expires_at, now() - interval '1 second')
     where id = $1 and status not in ('queued', 'sending') returning id`,
    [attemptId],
  );
  if (moved.length === 0) throw new Error("No such attempt has finished its delivery.");
}
