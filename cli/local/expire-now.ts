import { and, eq, notInArray, sql } from "drizzle-orm";
import type { Sql } from "../../lib/db/database.ts";
import { attempts } from "../../lib/db/schema/verifications.ts";

/** Moves a sent attempt's expiry into the past. The service then finds it expired by its ordinary rules. */
export async function expireNow(db: Sql, attemptId: string) {
  const moved = await db.orm
    .update(attempts)
    .set({ expiresAt: sql`least(${attempts.expiresAt}, now() - interval '1 second')` })
    .where(and(eq(attempts.id, attemptId), notInArray(attempts.status, ["queued", "sending"])))
    .returning({ id: attempts.id });
  if (moved.length === 0) throw new Error("No such attempt has finished its delivery.");
}
