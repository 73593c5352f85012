import type { Caller } from "../base/caller.ts";
import type { WebhookType } from "../contract/states.ts";
import type { Transaction } from "../db/database.ts";
import { type AttemptRef, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";

/** An attempt that has just moved, under its user's lock. */
type Cause = { attempt: AttemptRef; caller?: Caller };

const INSERT = "insert into postproof.webhook_outbox (attempt_id, type)";

const FOR_EACH = `${INSERT} select id, $2 from unnest($1::uuid[]) as moved(id) returning attempt_id as id`;

// By status and not by the clock: an attempt that has run out, but is not marked yet, tells the host app when it is.
const FOR_ENDED_VERIFICATIONS = `${INSERT}
  select distinct on (a.verification_id) a.id, $2 from postproof.verification_attempts a
  where a.id = any($1) and (select v.state from postproof.verifications v where v.id = a.verification_id) = 'open'
    and not (
      select bool_or(s.status in ('queued', 'sending', 'sent') or (s.status = 'failed' and s.reason = 'outcome_unknown'))
      from postproof.verification_attempts s where s.verification_id = a.verification_id)
  order by a.verification_id, a.attempt_number desc
  on conflict do nothing returning attempt_id as id`;

/**
 * Writes the duty to tell the host app, in the transaction of the change. `expired` and `undeliverable` speak of
 * the whole verification, so only the attempt that ends last causes one.
 */
export async function enqueueWebhooks(
  services: Services,
  tx: Transaction,
  type: WebhookType,
  causes: Cause[],
) {
  if (!services.settings.POSTPROOF_WEBHOOK_URL || causes.length === 0) return;
  const rows = await tx.query<{ id: string }>(
    type === "verification.verified" ? FOR_EACH : FOR_ENDED_VERIFICATIONS,
    [causes.map((cause) => cause.attempt.id), type],
  );
  const queuedIds = new Set(rows.map((row) => row.id));
  recordEvents(
    services,
    tx,
    causes
      .filter(({ attempt }) => queuedIds.has(attempt.id))
      .map(({ attempt, caller }) => ({
        attempt,
        caller,
        type: "webhook.queued",
        reason: type,
      })),
  );
}
