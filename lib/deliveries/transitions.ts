import type { Caller } from "../base/caller.ts";
import type { AttemptStatus, WebhookType } from "../contract/states.ts";
import type { Transaction } from "../db/database.ts";
import { type AttemptRef, type EventType, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { enqueueWebhooks } from "../webhooks/enqueue.ts";

// Each transition is one conditional write that names the states it may leave. The caller holds the user's lock.

/** Why an attempt moves, and under which call. */
export type Ending<Reason extends string> = {
  attempt: AttemptRef;
  reason: Reason;
  caller?: Caller;
  detail?: string;
};

export type RevokeReason = "superseded" | "replaced" | "cancelled" | "verified";

/** Mail can arrive before `sent` is written, or after a send that looked failed. */
export const UNFINISHED: AttemptStatus[] = ["queued", "sending", "sent", "failed"];

export const RESTART_LIFETIME = `expires_at = now() + interval '1 second' *
  (select v.lifetime_seconds from postproof.verifications v where v.id = a.verification_id)`;

/** `webhook` is what the host app hears, where the transition leaves the verification with no live attempt. */
function endingTransition<Reason extends string>(
  from: AttemptStatus[],
  assignments: string,
  type: EventType,
  webhook?: WebhookType,
) {
  // The states are a parameter, so that the planner cannot prefer a partial index on them to the key.
  const text = `update postproof.verification_attempts a set ${assignments}, reason = m.reason, seed = null
    from unnest($1::uuid[], $2::text[]) as m(id, reason)
    where a.id = m.id and a.status = any($3) returning a.id`;

  return async (
    services: Services,
    tx: Transaction,
    endings: Ending<Reason>[],
  ): Promise<Ending<Reason>[]> => {
    if (endings.length === 0) return [];
    const ids = endings.map((ending) => ending.attempt.id);
    const rows = await tx.query<{ id: string }>(text, [ids, endings.map((ending) => ending.reason), from]);
    const movedIds = new Set(rows.map((row) => row.id));
    const moved = endings.filter((ending) => movedIds.has(ending.attempt.id));
    recordEvents(
      services,
      tx,
      moved.map((ending) => ({ ...ending, type })),
    );
    if (webhook) await enqueueWebhooks(services, tx, webhook, moved);
    return moved;
  };
}

export const revokeAttempts = endingTransition<RevokeReason>(
  UNFINISHED,
  "status = 'revoked', expires_at = least(a.expires_at, now())",
  "attempt.revoked",
);

export const failAttempts = endingTransition<string>(
  ["queued", "sending"],
  "status = 'failed'",
  "delivery.failed",
  "verification.undeliverable",
);

/** The lifetime starts as if the mail had left, so that a caller without a key sees no difference. */
export const withholdAttempts = endingTransition<"suppressed">(
  ["queued"],
  `status = 'failed', ${RESTART_LIFETIME}`,
  "delivery.failed",
  "verification.undeliverable",
);

export const expireAttempts = endingTransition<"unused">(
  ["sent", "failed"],
  "status = 'expired'",
  "attempt.expired",
  "verification.expired",
);

/** The lifetime starts again, so that nobody receives a link that a slow relay has used up. */
export function markSent(tx: Transaction, sent: { id: string; providerMessageId?: string }[]) {
  if (sent.length === 0) return;
  tx.write(
    `update postproof.verification_attempts a set
       status = 'sent', reason = null, seed = null, provider_message_id = m."providerMessageId",
       ${RESTART_LIFETIME}
     from json_to_recordset($1) as m(id uuid, "providerMessageId" text)
     where a.id = m.id and a.status = 'sending'`,
    [JSON.stringify(sent)],
  );
}

/** For mail that was confirmed, revoked or reported before the relay answered: later reports find it by this ID. */
export function keepProviderIds(tx: Transaction, sent: { id: string; providerMessageId?: string }[]) {
  const named = sent.filter((one) => one.providerMessageId);
  if (named.length === 0) return;
  tx.write(
    `update postproof.verification_attempts a
     set provider_message_id = coalesce(a.provider_message_id, m."providerMessageId")
     from json_to_recordset($1) as m(id uuid, "providerMessageId" text) where a.id = m.id`,
    [JSON.stringify(named)],
  );
}

export function markWaiting(tx: Transaction, waiting: { id: string; reason: string }[]) {
  if (waiting.length === 0) return;
  tx.write(
    `update postproof.verification_attempts a set status = 'queued', reason = m.reason
     from json_to_recordset($1) as m(id uuid, reason text)
     where a.id = m.id and a.status = 'sending'`,
    [JSON.stringify(waiting)],
  );
}
