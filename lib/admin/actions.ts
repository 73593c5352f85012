import { randomUUID } from "node:crypto";
import { eq } from "drizzle-orm";
import { inboxKeyOf } from "../base/address.ts";
import type { AppScope, Caller } from "../base/caller.ts";
import type { RateLimited } from "../budgets/kinds.ts";
import { resetBudgets } from "../budgets/reset.ts";
import type { AuditAction } from "../contract/audit-actions.ts";
import { createBatcher, LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { attempts, verifications } from "../db/schema/verifications.ts";
import { lockUsers } from "../db/user-locks.ts";
import { liftSuppression } from "../deliveries/suppressions/lift.ts";
import { readSuppressions } from "../deliveries/suppressions/read.ts";
import type { AttemptRef } from "../events/record.ts";
import type { Services } from "../services.ts";
import { cancelVerifications } from "../verifications/cancel.ts";
import { resendVerifications } from "../verifications/resend.ts";
import { sendWebhookAgain } from "../webhooks/send-again.ts";
import { audit } from "./audit.ts";
import { addStep, lockVerificationsOfAddress } from "./steps.ts";
import { ticketNumbersIn } from "./ticket-numbers.ts";

type Act = { actor: string; apps: AppScope; attempt_id: string; reason: string; idempotency_key?: string };

export type Acted =
  | {
      outcome:
        | "done"
        | "not_found"
        | "not_resendable"
        | "domain_not_allowed"
        | "idempotency_key_reused"
        | "already_verified"
        | "suppressed"
        | "not_suppressed"
        | "webhooks_off";
    }
  | RateLimited;

/** Staff name an attempt. The request ID that the operations take never leaves the server. */
type Target = {
  attempt: AttemptRef;
  requestId: string;
  verificationId: string;
  email: string;
  addressKey: string;
  caller: Caller;
};
type Perform = (tx: Transaction, target: Target, act: Act) => Promise<Acted | Locked>;

/**
 * Runs an operation under the lock on the attempt's user, and writes its audit row in the same transaction.
 * It is a `db.transaction`, since the operations are those of the hot path.
 */
function audited({ db, settings }: Services, action: AuditAction, perform: Perform) {
  const once = (act: Act) =>
    db.transaction(async (tx): Promise<Acted | Locked> => {
      const [found] = await tx.orm
        .select({
          userId: attempts.userId,
          correlationId: attempts.correlationId,
          app: verifications.app,
          domain: verifications.domain,
          requestId: attempts.requestId,
          verificationId: attempts.verificationId,
          email: verifications.email,
          addressKey: verifications.addressKey,
        })
        .from(attempts)
        .innerJoin(verifications, eq(verifications.id, attempts.verificationId))
        .where(eq(attempts.id, act.attempt_id));
      if (!found || !act.apps.includes(found.app)) return { outcome: "not_found" };
      const { requestId, verificationId, email, addressKey, ...ref } = found;
      const attempt = { ...ref, id: act.attempt_id, userId: String(ref.userId) };
      if ((await lockUsers(tx, [attempt.userId])).size > 0) return LOCKED;
      // It ties the step in the timeline to its row in the audit log.
      const correlationId = `console-${randomUUID()}`;
      const caller = { app: attempt.app, correlationId, staff: act.actor };
      const ticketNumbers = await ticketNumbersIn(tx, settings.POSTPROOF_SECRET, { ...act, addressKey });
      const result = await perform(
        tx,
        { attempt, requestId, verificationId, email, addressKey, caller },
        act,
      );
      if (result === LOCKED) return LOCKED;
      await audit(tx, {
        ...act,
        apps: [attempt.app],
        action,
        target: act.attempt_id,
        detail: result.outcome,
        ticketNumbers,
        correlationId,
      });
      return result;
    });
  // The batcher retries while the user is locked. Each act gets its own, so that one that waits holds up no other.
  return (act: Act) => createBatcher<Act, Acted>(async () => [await once(act)])(act);
}

export function createActions(services: Services) {
  return {
    resend: audited(services, "verification.resend", async (tx, target, act) => {
      // The worker would withhold it, after staff had been told that it is queued.
      if ((await readSuppressions(tx, [target.addressKey])).length > 0) return { outcome: "suppressed" };
      const call = { ...target, idempotencyKey: act.idempotency_key };
      const [result = LOCKED] = await resendVerifications(services, tx, [call]);
      if (result === LOCKED || result.outcome === "rate_limited") return result;
      if (result.outcome !== "accepted") return { outcome: result.outcome };
      if (!result.replayed)
        await addStep(services, tx, [target.verificationId], {
          type: "support.resent",
          caller: target.caller,
        });
      return { outcome: "done" };
    }),

    cancel: audited(services, "verification.cancel", async (tx, target) => {
      const [result = LOCKED] = await cancelVerifications(services, tx, [target]);
      if (result === LOCKED) return LOCKED;
      if (result.outcome !== "cancelled") return { outcome: result.outcome };
      await addStep(services, tx, [target.verificationId], {
        type: "support.cancelled",
        caller: target.caller,
      });
      return { outcome: "done" };
    }),

    liftSuppression: audited(services, "suppression.lift", async (tx, target) => {
      const ids = await lockVerificationsOfAddress(tx, target);
      if (ids === LOCKED) return LOCKED;
      const { outcome } = await liftSuppression(services, tx, target);
      if (outcome !== "lifted") return { outcome };
      await addStep(services, tx, ids, { type: "support.unsuppressed", caller: target.caller });
      return { outcome: "done" };
    }),

    resendWebhook: audited(services, "webhook.resend", async (tx, target) => {
      const result = await sendWebhookAgain(services, tx, target);
      return { outcome: result.outcome === "queued" ? "done" : result.outcome };
    }),

    resetBudgets: audited(services, "budgets.reset", async (tx, target) => {
      const ids = await lockVerificationsOfAddress(tx, target);
      if (ids === LOCKED) return LOCKED;
      await addStep(services, tx, ids, { type: "budgets.reset", caller: target.caller });
      await resetBudgets(tx, [target.addressKey, inboxKeyOf(target.caller.app, target.email), ...ids]);
      return { outcome: "done" };
    }),
  };
}
