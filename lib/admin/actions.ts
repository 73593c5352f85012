import { randomUUID } from "node:crypto";
import { type Caller, DEFAULT_APP } from "../base/caller.ts";
import type { RateLimited } from "../budgets/kinds.ts";
import { resetBudgets } from "../budgets/reset.ts";
import type { AuditAction } from "../contract/audit-actions.ts";
import { createBatcher, LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { liftSuppression } from "../deliveries/suppressions/lift.ts";
import { ATTEMPT_REF_COLUMNS, type AttemptRef, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { cancelVerifications } from "../verifications/cancel.ts";
import { resendVerifications } from "../verifications/resend.ts";
import { sendWebhookAgain } from "../webhooks/send-again.ts";
import { audit } from "./audit.ts";

type Act = { actor: string; attempt_id: string; reason: string; idempotency_key?: string };

export type Acted =
  | {
      outcome:
        | "done"
        | "not_found"
        | "not_resendable"
        | "idempotency_key_reused"
        | "already_verified"
        | "not_suppressed"
        | "webhooks_off";
    }
  | RateLimited;

/** Staff name an attempt. The request ID that the operations take never leaves the server. */
type Target = { requestId: string; addressKey: string; caller: Caller };
type Perform = (tx: Transaction, target: Target, act: Act) => Promise<Acted | Locked>;

/** Runs an operation and writes its audit row in one transaction. */
function audited({ db }: Services, action: AuditAction, perform: Perform) {
  const once = (act: Act) =>
    db.transaction(async (tx): Promise<Acted | Locked> => {
      const [found] = await tx.query<Omit<Target, "caller">>(
        `select a.request_id as "requestId", v.address_key as "addressKey" from postproof.verification_attempts a
         join postproof.verifications v on v.id = a.verification_id where a.id = $1`,
        [act.attempt_id],
      );
      if (!found) return { outcome: "not_found" };
      // It ties the step in the timeline to its row in the audit log.
      const correlationId = `console-${randomUUID()}`;
      const caller = { app: DEFAULT_APP, correlationId, staff: act.actor };
      const result = await perform(tx, { ...found, caller }, act);
      if (result === LOCKED) return LOCKED;
      await audit(tx, { ...act, action, target: act.attempt_id, detail: result.outcome, correlationId });
      return result;
    });
  // One key keeps each set to one act. The sets are here for their patience with a locked user.
  return createBatcher(
    async ([act]: Act[]) => [await once(act as Act)],
    () => action,
  );
}

export function createActions(services: Services) {
  return {
    resend: audited(services, "verification.resend", async (tx, target, act) => {
      const call = { ...target, idempotencyKey: act.idempotency_key };
      const [result = LOCKED] = await resendVerifications(services, tx, [call]);
      if (result === LOCKED || result.outcome === "rate_limited") return result;
      return { outcome: result.outcome === "accepted" ? "done" : result.outcome };
    }),

    cancel: audited(services, "verification.cancel", async (tx, target) => {
      const [result = LOCKED] = await cancelVerifications(services, tx, [target]);
      if (result === LOCKED) return LOCKED;
      return { outcome: result.outcome === "cancelled" ? "done" : result.outcome };
    }),

    liftSuppression: audited(services, "suppression.lift", async (tx, target) => {
      const { outcome } = await liftSuppression(services, tx, target);
      return { outcome: outcome === "lifted" ? "done" : outcome };
    }),

    resendWebhook: audited(services, "webhook.resend", async (tx, { caller }, act) => {
      const result = await sendWebhookAgain(services, tx, { attemptId: act.attempt_id, caller });
      if (result === LOCKED) return LOCKED;
      return { outcome: result.outcome === "queued" ? "done" : result.outcome };
    }),

    resetBudgets: audited(services, "budgets.reset", async (tx, { addressKey, caller }) => {
      const open = await tx.query<AttemptRef & { verificationId: string }>(
        `select ${ATTEMPT_REF_COLUMNS}, v.id as "verificationId" from postproof.verifications v,
         lateral (select * from postproof.verification_attempts where verification_id = v.id
                  order by attempt_number desc limit 1) a
         where v.address_key = $1 and v.state = 'open' order by a.created_at desc limit 100`,
        [addressKey],
      );
      recordEvents(
        services,
        tx,
        open.map((attempt) => ({ attempt, type: "budgets.reset", caller })),
      );
      await resetBudgets(tx, [addressKey, ...open.map((attempt) => attempt.verificationId)]);
      return { outcome: "done" };
    }),
  };
}
