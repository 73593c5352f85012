import { randomUUID } from "node:crypto";
import type { WebhookEvent } from "../contract/webhooks.ts";
import { a, u, v } from "../db/aliases.ts";
import { like, listOf, pick, present } from "../db/fields.ts";
import { type ResultOf, statement } from "../db/statement.ts";
import { type AttemptRef, attemptRef } from "../events/record.ts";
import { type Claimed, LEASE_END, type Lease, leaseRenewal } from "../queue/leases.ts";
import type { Services } from "../services.ts";
import { askedPurpose } from "../verifications/purposes.ts";
import { w } from "./rows.ts";

/** The right to make one try of one webhook. `outboxId` is its `webhook-id`, and `event` is the same on every try. */
export type WebhookClaim = AttemptRef & Lease & { tries: number; event: WebhookEvent };

// A row that is locked loses its job here, and gets another from the sweep.
const LEASE = statement(
  {
    takes: { ids: listOf(w.id), owner: w.leaseOwner },
    gives: {
      ...attemptRef,
      ...pick(w, "tries", "type", "createdAt"),
      ...pick(v, "email", "metadata", "closedAt"),
      purpose: askedPurpose,
      outboxId: w.id,
      leaseOwner: present(w.leaseOwner),
      externalId: like(u.externalId, "select u.external_id from postproof.users u where u.id = v.user_id"),
      requestId: like(
        a.requestId,
        `select first.request_id from postproof.verification_attempts first
         where first.verification_id = v.id order by first.attempt_number limit 1`,
      ),
    },
  },
  ({ ids, owner }, columns) => `
    with claimed as (
      update postproof.webhook_outbox set lease_owner = ${owner}, tries = tries + 1, next_try_at = ${LEASE_END}
      where id = any(array(
        select id from postproof.webhook_outbox where id = any(${ids}) and (next_try_at <= now()) is true
        for no key update skip locked))
      returning *
    )
    select ${columns} from claimed w,
    lateral (select * from postproof.verification_attempts where id = w.attempt_id limit 1) a,
    lateral (select * from postproof.verifications where id = a.verification_id limit 1) v`,
);

function eventOf(row: ResultOf<typeof LEASE>): WebhookEvent {
  return {
    type: row.type,
    timestamp: row.createdAt.toISOString(),
    data: {
      app: row.app,
      request_id: row.requestId,
      user_id: row.externalId,
      purpose: row.purpose,
      email: row.email,
      verified_at: (row.type === "verification.verified" && row.closedAt?.toISOString()) || null,
      metadata: row.metadata,
    },
  };
}

/** Takes at most `free` of an app's due jobs, and leases their rows. */
export function claimWebhooks(
  { db, queue }: Services,
  app: string,
  free: number,
): Promise<Claimed<WebhookClaim>> {
  return db.transaction(async (tx) => {
    const ids = (await queue.take(tx, "webhook", app, { batchSize: free })).map((job) => job.id);
    const rows = ids.length > 0 ? await tx.run(LEASE, { ids, owner: randomUUID() }) : [];
    const claims = rows.map((row) => ({ ...row, event: eventOf(row) }));
    return { claims, took: ids.length > 0, drained: ids.length < free, postponed: false };
  });
}

export const renewWebhookLeases = leaseRenewal(
  { table: "webhook_outbox", keyColumn: "id", endColumn: "next_try_at" },
  (claim: WebhookClaim) => claim.outboxId,
);
