import { randomUUID } from "node:crypto";
import type { WebhookEvent } from "../contract/webhooks.ts";
import { ATTEMPT_REF_COLUMNS, type AttemptRef } from "../events/record.ts";
import type { Services } from "../services.ts";
import { RECORD_SECONDS } from "./policy.ts";

/** The right to make one try of one webhook. `event` is the same on every try. */
export type WebhookClaim = {
  webhookId: string;
  leaseOwner: string;
  tries: number;
  attempt: AttemptRef;
  event: WebhookEvent;
};

type Row = AttemptRef & {
  webhookId: string;
  tries: number;
  type: WebhookEvent["type"];
  createdAt: Date;
  requestId: string;
  externalId: string | null;
  email: string;
  closedAt: Date | null;
  metadata: WebhookEvent["data"]["metadata"];
};

/** Leases at most `count` due webhooks, those first that have been due longest. */
export async function claimWebhooks({ db, settings }: Services, count: number): Promise<WebhookClaim[]> {
  const leaseOwner = randomUUID();
  const rows = await db.transaction((tx) =>
    tx.query<Row>(
      `with claimed as (
         update postproof.webhook_outbox
         set lease_owner = $2, tries = tries + 1, next_try_at = now() + $3 * interval '1 second'
         where id = any(array(
           select id from postproof.webhook_outbox where next_try_at <= now()
           order by next_try_at limit $1 for no key update skip locked))
         returning *
       )
       select ${ATTEMPT_REF_COLUMNS}, w.id as "webhookId", w.tries, w.type, w.created_at as "createdAt",
         v.email, v.metadata, v.closed_at as "closedAt",
         (select u.external_id from postproof.users u where u.id = v.user_id) as "externalId",
         (select s.request_id from postproof.verification_attempts s where s.verification_id = v.id
          order by s.attempt_number limit 1) as "requestId"
       from claimed w,
       lateral (select * from postproof.verification_attempts where id = w.attempt_id limit 1) a,
       lateral (select * from postproof.verifications where id = a.verification_id limit 1) v`,
      [count, leaseOwner, settings.POSTPROOF_WEBHOOK_TIMEOUT_SECONDS + RECORD_SECONDS],
    ),
  );
  return rows.map(({ id, userId, correlationId, domain, webhookId, tries, type, ...row }) => ({
    webhookId,
    leaseOwner,
    tries,
    attempt: { id, userId, correlationId, domain },
    event: {
      type,
      timestamp: row.createdAt.toISOString(),
      data: {
        request_id: row.requestId,
        user_id: row.externalId,
        email: row.email,
        verified_at: (type === "verification.verified" && row.closedAt?.toISOString()) || null,
        metadata: row.metadata,
      },
    },
  }));
}
