import type { BounceReason } from "../contract/states.ts";
import { a } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { listOf, pick, text } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import type { Services } from "../services.ts";
import { enqueueWebhooks } from "../webhooks/enqueue.ts";
import { type AcceptedMail, acceptedFields, type Ending, RESTART_LIFETIME } from "./transitions.ts";

// The transitions that a provider's report causes. The caller holds the user's lock.

const SENT = "update postproof.verification_attempts a set status = 'sent', reason = null, seed = null";

const FROM_DELIVERY = statement(
  { takes: { ids: listOf(a.id), from: listOf(a.status) } },
  ({ ids, from }) => `${SENT}, ${RESTART_LIFETIME} where a.id = any(${ids}) and a.status = any(${from})`,
);

// Its lifetime runs already, and a late report must not revive its link.
const FROM_UNKNOWN = statement(
  { takes: { ids: listOf(a.id), from: a.status, reason: a.reason } },
  ({ ids, from, reason }) =>
    `${SENT} where a.id = any(${ids}) and a.status = ${from} and a.reason = ${reason}`,
);

const SET_SENT_AT = statement(
  { takes: { ids: listOf(a.id) } },
  ({ ids }) => `
    update postproof.email_outbox set sent_at = now()
    where aggregate_id = any(${ids}) and sent_at is null and lease_owner is null`,
);

// The ID in a report is the one that the provider's dashboard shows; that of its SMTP reply may not be.
const SET_PROVIDER_IDS = statement(
  { takes: { named: recordset(acceptedFields) } },
  ({ named }) => `
    update postproof.verification_attempts a set provider_message_id = named."providerMessageId" from ${named}
    where a.id = named.id and a.provider_message_id is distinct from named."providerMessageId"`,
);

/**
 * The provider has the mail, whatever the worker saw. A job that waits is dropped when it comes due.
 * A live claim keeps its lease, finds the attempt sent when its try ends, and writes `sent_at` then.
 */
export function markReported(tx: Transaction, reported: AcceptedMail[]) {
  if (reported.length === 0) return;
  const ids = reported.map(({ id }) => id);
  tx.write(FROM_DELIVERY, { ids, from: ["queued", "sending"] });
  tx.write(FROM_UNKNOWN, { ids, from: "failed", reason: "outcome_unknown" });
  tx.write(SET_SENT_AT, { ids });
  tx.write(SET_PROVIDER_IDS, { named: reported.filter((one) => one.providerMessageId) });
}

/** Its reason is `outcome_unknown` where another route may have delivered the mail. */
export type Bounce = Ending<BounceReason | "outcome_unknown">;

const BOUNCE = statement(
  { takes: { ids: listOf(a.id), reasons: listOf(text()), from: a.status }, gives: pick(a, "id") },
  ({ ids, reasons, from }, columns) => `
    update postproof.verification_attempts a set status = 'failed', reason = bounce.reason
    from unnest(${ids}, ${reasons}) as bounce(id, reason)
    where a.id = bounce.id and a.status = ${from} returning ${columns}`,
);

/** It follows `markReported`, so whatever can still bounce is `sent`. */
export async function markBounced(services: Services, tx: Transaction, bounces: Bounce[]) {
  if (bounces.length === 0) return;
  const ids = bounces.map(({ attempt }) => attempt.id);
  const rows = await tx.run(BOUNCE, { ids, reasons: bounces.map(({ reason }) => reason), from: "sent" });
  const failed = rows.flatMap(({ id }) => bounces.find(({ attempt }) => attempt.id === id) ?? []);
  await enqueueWebhooks(services, tx, "verification.undeliverable", failed);
}
