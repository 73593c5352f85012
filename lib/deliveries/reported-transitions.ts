import type { Transaction } from "../db/database.ts";
import type { NewEvent } from "../events/record.ts";
import type { Services } from "../services.ts";
import { enqueueWebhooks } from "../webhooks/enqueue.ts";
import { RESTART_LIFETIME } from "./transitions.ts";

// The transitions that a provider's report causes. The caller holds the user's lock.

/**
 * The provider has the mail, whatever the worker saw. A job that waits is dropped when it comes due.
 * A live claim keeps its lease, finds the attempt sent when its try ends, and writes `sent_at` then.
 */
export async function markReported(tx: Transaction, reported: { id: string; providerMessageId?: string }[]) {
  if (reported.length === 0) return;
  const ids = reported.map(({ id }) => id);
  const SENT = "update postproof.verification_attempts a set status = 'sent', reason = null, seed = null";
  await Promise.all([
    tx.query(`${SENT}, ${RESTART_LIFETIME} where a.id = any($1) and a.status = any($2)`, [
      ids,
      ["queued", "sending"],
    ]),
    // Its lifetime runs already, and a late report must not revive its link.
    tx.query(`${SENT} where a.id = any($1) and a.status = $2 and a.reason = $3`, [
      ids,
      "failed",
      "outcome_unknown",
    ]),
    tx.query(
      `update postproof.email_outbox set sent_at = now()
       where aggregate_id = any($1) and sent_at is null and lease_owner is null`,
      [ids],
    ),
    // The ID in a report is the one that the provider's dashboard shows; that of its SMTP reply may not be.
    tx.query(
      `update postproof.verification_attempts a set provider_message_id = m."providerMessageId"
       from json_to_recordset($1) as m(id uuid, "providerMessageId" text)
       where a.id = m.id and a.provider_message_id is distinct from m."providerMessageId"`,
      [JSON.stringify(reported.filter((one) => one.providerMessageId))],
    ),
  ]);
}

/** It follows `markReported`, so whatever can still bounce is `sent`. */
export async function markBounced(services: Services, tx: Transaction, bounces: NewEvent[]) {
  if (bounces.length === 0) return;
  const rows = await tx.query<{ id: string }>(
    `update postproof.verification_attempts a set status = 'failed', reason = m.reason
     from unnest($1::uuid[], $2::text[]) as m(id, reason) where a.id = m.id and a.status = $3 returning a.id`,
    [bounces.map(({ attempt }) => attempt.id), bounces.map(({ reason }) => reason), "sent"],
  );
  const moved = rows.flatMap(({ id }) => bounces.find(({ attempt }) => attempt.id === id) ?? []);
  await enqueueWebhooks(services, tx, "verification.undeliverable", moved);
}
