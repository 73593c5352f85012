import { and, desc, eq, inArray } from "drizzle-orm";
import type { Caller } from "../base/caller.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { attempts, verifications } from "../db/schema/verifications.ts";
import { lockUsers } from "../db/user-locks.ts";
import { type EventType, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";

// Far more than the address's budgets let anyone open in a day.
const MAX_VERIFICATIONS = 100;

/** The verifications that an action on an address bears on: the one acted from, and the open ones. Locks their users. */
export async function lockVerificationsOfAddress(
  tx: Transaction,
  { addressKey, verificationId }: { addressKey: string; verificationId: string },
): Promise<string[] | Locked> {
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
  return heldByOthers.size > 0 ? LOCKED : [verificationId, ...open.map(({ id }) => id)];
}

/** Adds what support did to the newest mail of each verification. Their users are locked. */
export async function addStep(
  services: Services,
  tx: Transaction,
  verificationIds: string[],
  step: { type: EventType; caller: Caller },
) {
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
    .where(inArray(verificationId, verificationIds))
    .orderBy(desc(verificationId), desc(attemptNumber));
  recordEvents(
    services,
    tx,
    newest.map((row) => ({ ...step, attempt: { ...row, userId: String(row.userId) } })),
  );
}
