import type { Caller } from "../base/caller.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { triesUserLock } from "../db/user-locks.ts";
import { ATTEMPT_REF_COLUMNS, type AttemptRef, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";

export type SentAgain = { outcome: "queued" | "not_found" | "webhooks_off" };

/**
 * Makes an attempt's newest webhook due now, under its old ID and with its whole time for retries.
 * It takes the transaction, so that an audit row can join it.
 */
export async function sendWebhookAgain(
  services: Services,
  tx: Transaction,
  { attemptId, caller }: { attemptId: string; caller: Caller },
): Promise<SentAgain | Locked> {
  if (!services.settings.POSTPROOF_WEBHOOK_URL) return { outcome: "webhooks_off" };
  const [attempt] = await tx.query<AttemptRef & { locked: boolean }>(
    `select ${ATTEMPT_REF_COLUMNS}, ${triesUserLock("a.user_id")} as locked
     from postproof.verification_attempts a join postproof.verifications v on v.id = a.verification_id
     where a.id = $1`,
    [attemptId],
  );
  if (!attempt) return { outcome: "not_found" };
  if (!attempt.locked) return LOCKED;
  // A try under way keeps its lease, so that it still shows in the history.
  const [webhook] = await tx.query<{ type: string }>(
    `update postproof.webhook_outbox set status = 'pending', tries = 0, queued_at = now(),
       next_try_at = case when lease_owner is null then now() else next_try_at end
     where id = (select id from postproof.webhook_outbox where attempt_id = $1 order by created_at desc limit 1)
     returning type`,
    [attemptId],
  );
  if (!webhook) return { outcome: "not_found" };
  recordEvents(services, tx, [
    { attempt, caller, type: "webhook.queued", reason: webhook.type, detail: "Sent again" },
  ]);
  return { outcome: "queued" };
}
