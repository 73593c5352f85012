import type { Caller } from "../base/caller.ts";
import type { AttemptStatus, WebhookType } from "../contract/states.ts";
import { a } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { listOf, pick, text } from "../db/fields.ts";
import { type NewRow, recordset, statement } from "../db/statement.ts";
import { type AttemptRef, type EventType, recordEvents } from "../events/record.ts";
import type { FailureReason } from "../providers/outcome.ts";
import type { Services } from "../services.ts";
import { enqueueWebhooks } from "../webhooks/enqueue.ts";

// Each transition is one conditional write that names the states it may leave. The caller holds the user's lock.

/** Why an attempt ends, and by whose call or which route's try. */
export type Ending<Reason extends string> = {
  attempt: AttemptRef;
  reason: Reason;
  caller?: Caller;
  detail?: string;
  route?: string;
};

export const RESTART_LIFETIME = `expires_at = now() + interval '1 second' *
  (select v.lifetime_seconds from postproof.verifications v where v.id = a.verification_id)`;

/** `webhook` is what the host app hears, where the transition leaves the verification with no live attempt. */
function endingTransition<Reason extends string>(
  from: AttemptStatus[],
  assignments: string,
  type: EventType,
  webhook?: WebhookType,
) {
  const END = statement(
    { takes: { ids: listOf(a.id), reasons: listOf(text()), from: listOf(a.status) }, gives: pick(a, "id") },
    ({ ids, reasons, from }, columns) => `
      update postproof.verification_attempts a set ${assignments}, seed = null
      from unnest(${ids}, ${reasons}) as ending(id, reason)
      where a.id = ending.id and a.status = any(${from}) returning ${columns}`,
  );
  return async (
    services: Services,
    tx: Transaction,
    endings: Ending<Reason>[],
  ): Promise<Ending<Reason>[]> => {
    if (endings.length === 0) return [];
    const ids = endings.map((ending) => ending.attempt.id);
    const rows = await tx.run(END, { ids, reasons: endings.map((ending) => ending.reason), from });
    const endedIds = new Set(rows.map((row) => row.id));
    const ended = endings.filter((ending) => endedIds.has(ending.attempt.id));
    recordEvents(
      services,
      tx,
      ended.map((ending) => ({ ...ending, type })),
    );
    if (webhook) await enqueueWebhooks(services, tx, webhook, ended);
    return ended;
  };
}

// Whatever ends its delivery, mail that an earlier try may have delivered is not undeliverable: its link still works.
const FAILED = `status = 'failed', reason = case
  when (select o.uncertain_tries from postproof.email_outbox o where o.aggregate_id = a.id) > 0 then 'outcome_unknown'
  else ending.reason end`;

/** A route's final answer, or why we stopped by ourselves. */
export type GiveUpReason = FailureReason | "waited_too_long" | "too_many_tries" | "outcome_unknown";

export const failAttempts = endingTransition<GiveUpReason>(
  ["queued", "sending"],
  FAILED,
  "delivery.failed",
  "verification.undeliverable",
);

/** The lifetime starts as for mail that the relay refuses, so that a public caller sees no difference. */
export const withholdAttempts = endingTransition<"suppressed">(
  ["queued"],
  `${FAILED}, ${RESTART_LIFETIME}`,
  "delivery.failed",
  "verification.undeliverable",
);

export const expireAttempts = endingTransition<"unused">(
  ["sent", "failed"],
  "status = 'expired', reason = ending.reason",
  "attempt.expired",
  "verification.expired",
);

export const acceptedFields = pick(a, "id", "providerMessageId");
export type AcceptedMail = NewRow<typeof acceptedFields>;

const MARK_SENT = statement(
  { takes: { sent: recordset(acceptedFields) } },
  ({ sent }) => `
    update postproof.verification_attempts a set
      status = 'sent', reason = null, seed = null, provider_message_id = sent."providerMessageId", ${RESTART_LIFETIME}
    from ${sent} where a.id = sent.id and a.status = 'sending'`,
);

/** The lifetime starts again, so that nobody receives a link that a slow relay has used up. */
export function markSent(tx: Transaction, sent: AcceptedMail[]) {
  if (sent.length > 0) tx.write(MARK_SENT, { sent });
}

const KEEP_PROVIDER_IDS = statement(
  { takes: { sent: recordset(acceptedFields) } },
  ({ sent }) => `
    update postproof.verification_attempts a
    set provider_message_id = coalesce(a.provider_message_id, sent."providerMessageId")
    from ${sent} where a.id = sent.id`,
);

/** For mail that was confirmed, revoked or reported before the relay answered: later reports find it by this ID. */
export function keepProviderIds(tx: Transaction, all: AcceptedMail[]) {
  const sent = all.filter((one) => one.providerMessageId);
  if (sent.length > 0) tx.write(KEEP_PROVIDER_IDS, { sent });
}

const MARK_WAITING = statement(
  { takes: { waiting: recordset(pick(a, "id", "reason")) } },
  ({ waiting }) => `
    update postproof.verification_attempts a set status = 'queued', reason = waiting.reason
    from ${waiting} where a.id = waiting.id and a.status = 'sending'`,
);

export function markWaiting(tx: Transaction, all: { id: string; reason: string }[]) {
  if (all.length > 0) tx.write(MARK_WAITING, { waiting: all.map(({ id, reason }) => ({ id, reason })) });
}
