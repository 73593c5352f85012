import { and, desc, eq, inArray } from "drizzle-orm";
import { inboxKeyOf } from "../base/address.ts";
import type { Caller } from "../base/caller.ts";
import { resetBudgets } from "../budgets/reset.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { attempts, verifications } from "../db/schema/verifications.ts";
import { lockUsers } from "../db/user-locks.ts";
import { recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";

// Far more than the address's budgets let anyone open in a day.
const MAX_VERIFICATIONS = 100;

/** Reopens the budgets of an address, its inbox and its open verifications, and says so in the history of each. */
export async function resetBudgetsOfAddress(
  services: Services,
  tx: Transaction,
  { email, addressKey, caller }: { email: string; addressKey: string; caller: Caller },
): Promise<{ outcome: "done" } | Locked> {
  const open = await tx.orm
    .select({ id: verifications.id, userId: verifications.userId })
    .from(verifications)
    .where(and(eq(verifications.addressKey, addressKey), eq(verifications.state, "open")))
    .orderBy(desc(verifications.createdAt))
    .limit(MAX_VERIFICATIONS);
  // Several users can ask for one address, and each one's history is written under that user's lock.
  const heldByOthers = await lockUsers(
    tx,
    open.map(({ userId }) => String(userId)),
  );
  if (heldByOthers.size > 0) return LOCKED;

  const ids = open.map(({ id }) => id);
  const { id, userId, correlationId, verificationId, attemptNumber } = attempts;
  const newest = await tx.orm
    .selectDistinctOn([verificationId], {
      id,
      userId,
      correlationId,
      app: verifications.app,
      domain: verifications.domain,
    })
    .from(attempts)
    .innerJoin(verifications, eq(verifications.id, verificationId))
    .where(inArray(verificationId, ids))
    .orderBy(desc(verificationId), desc(attemptNumber));
  recordEvents(
    services,
    tx,
    newest.map((row) => ({ attempt: { ...row, userId: String(row.userId) }, type: "budgets.reset", caller })),
  );
  await resetBudgets(tx, [addressKey, inboxKeyOf(caller.app, email), ...ids]);
  return { outcome: "done" };
}
