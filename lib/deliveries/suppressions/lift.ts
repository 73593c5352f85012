import { eq, gt, sql } from "drizzle-orm";
import type { Caller } from "../../base/caller.ts";
import type { Transaction } from "../../db/database.ts";
import { suppressions } from "../../db/schema/providers.ts";
import type { Services } from "../../services.ts";

type Lifted = { outcome: "lifted" | "not_suppressed" };

/**
 * Lets the next mail to an address leave; mail that was withheld stays failed.
 * It takes the transaction, so that an audit row can join it.
 */
export async function liftSuppression(
  { log, counters }: Services,
  tx: Transaction,
  { addressKey, caller }: { addressKey: string; caller: Caller },
): Promise<Lifted> {
  const [row] = await tx.orm
    .delete(suppressions)
    .where(eq(suppressions.addressKey, addressKey))
    .returning({
      reason: suppressions.reason,
      attemptId: suppressions.attemptId,
      inForce: gt(suppressions.expiresAt, sql`now()`).mapWith(Boolean),
    });
  if (!row?.inForce) return { outcome: "not_suppressed" };
  const { reason, attemptId } = row;
  tx.afterCommit(() => {
    counters.of(caller.app).add("suppression.lifted", reason);
    log.info({
      event: "suppression.lifted",
      correlation_id: caller.correlationId,
      attempt_id: attemptId,
      reason,
    });
  });
  return { outcome: "lifted" };
}
