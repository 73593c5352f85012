import type { WebhookStatus } from "../contract/states.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import { lockUsers } from "../db/user-locks.ts";
import { type NewEvent, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import type { WebhookClaim } from "./claim.ts";
import { backoffSeconds, GIVE_UP_AFTER_HOURS } from "./policy.ts";
import type { WebhookOutcome } from "./send.ts";

export type WebhookTry = { claim: WebhookClaim; outcome: WebhookOutcome };

const EVENT_OF_STATUS = {
  pending: "webhook.retried",
  sent: "webhook.sent",
  failed: "webhook.failed",
} as const;

const MAY_RETRY = `not t.sent and w.queued_at > now() - interval '${GIVE_UP_AFTER_HOURS} hours'`;

/** Writes how each try ended, unless another claim, or an erasure, has taken its row since. */
export function recordWebhookTries(services: Services, tries: WebhookTry[]) {
  return services.db.transaction(async (tx): Promise<(undefined | Locked)[]> => {
    const busy = await lockUsers(
      tx,
      tries.map(({ claim }) => claim.attempt.userId),
    );
    const free = tries.filter(({ claim }) => !busy.has(claim.attempt.userId));
    const results = free.map(({ claim, outcome }, index) => ({
      index,
      id: claim.webhookId,
      owner: claim.leaseOwner,
      sent: !outcome.fault,
      wait: backoffSeconds(claim.tries),
    }));
    // A count of 0 means that support has sent it again during this try: it then waits no longer.
    const rows = await tx.query<{ index: number; status: WebhookStatus }>(
      `update postproof.webhook_outbox w set lease_owner = null,
         status = case when t.sent then 'sent' when ${MAY_RETRY} then 'pending' else 'failed' end,
         next_try_at = case when ${MAY_RETRY} then now() + (w.tries > 0)::int * t.wait * interval '1 second' end
       from json_to_recordset($1) as t(index int, id uuid, owner uuid, sent boolean, wait float8)
       where w.id = t.id and w.lease_owner = t.owner returning t.index, w.status`,
      [JSON.stringify(results)],
    );
    recordEvents(
      services,
      tx,
      rows.map(({ index, status }): NewEvent => {
        const { claim, outcome } = free[index] as WebhookTry;
        return {
          attempt: claim.attempt,
          type: EVENT_OF_STATUS[status],
          reason: outcome.fault ?? claim.event.type,
          detail: `${claim.event.type}, try ${claim.tries}: ${outcome.detail}`,
        };
      }),
    );
    return tries.map(({ claim }) => (busy.has(claim.attempt.userId) ? LOCKED : undefined));
  });
}
