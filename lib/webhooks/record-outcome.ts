import { LOCKED, type Locked } from "../db/batcher.ts";
import { bool, float, int, pick } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import { lockUsers } from "../db/user-locks.ts";
import { type NewEvent, recordEvents } from "../events/record.ts";
import type { Recorded } from "../queue/leases.ts";
import type { Services } from "../services.ts";
import type { WebhookClaim } from "./claim.ts";
import { backoffSeconds, GIVE_UP_AFTER_HOURS } from "./policy.ts";
import { w, webhookJob } from "./rows.ts";
import type { WebhookOutcome } from "./send.ts";

export type WebhookTry = { claim: WebhookClaim; outcome: WebhookOutcome };

const EVENT_OF_STATUS = {
  pending: "webhook.retried",
  sent: "webhook.sent",
  failed: "webhook.failed",
} as const;

const MAY_RETRY = `not ended.sent and w.queued_at > now() - interval '${GIVE_UP_AFTER_HOURS} hours'`;
// `tries` is 0 if support pressed "Send again" during this try. The next try is then due at once.
const WAIT = "(w.tries > 0)::int * ended.wait";

const RELEASE = statement(
  {
    takes: { ended: recordset({ index: int(), id: w.id, owner: w.id, sent: bool(), wait: float() }) },
    gives: { ...pick(w, "id", "type", "status"), index: int("ended.index"), wait: float(WAIT) },
  },
  ({ ended }, columns) => `
    update postproof.webhook_outbox w set lease_owner = null,
      status = case when ended.sent then 'sent' when ${MAY_RETRY} then 'pending' else 'failed' end,
      next_try_at = case when ${MAY_RETRY} then now() + ${WAIT} * interval '1 second' end
    from ${ended} where w.id = ended.id and w.lease_owner = ended.owner returning ${columns}`,
);

/** Writes how each try ended, and gives a job to each that is repeated. */
export function recordWebhookTries(services: Services, tries: WebhookTry[]) {
  return services.db.transaction(async (tx): Promise<(Recorded | Locked)[]> => {
    const busy = await lockUsers(
      tx,
      tries.map(({ claim }) => claim.userId),
    );
    const results = tries.map(({ claim }): Recorded | Locked =>
      busy.has(claim.userId) ? LOCKED : "lease_lost",
    );
    const ended = tries
      .map(({ claim: { outboxId: id, leaseOwner: owner, tries }, outcome }, index) => ({
        index,
        id,
        owner,
        sent: !outcome.fault,
        wait: backoffSeconds(tries),
      }))
      .filter(({ index }) => results[index] !== LOCKED);
    const released = await tx.run(RELEASE, { ended });

    const events = released.map(({ index, status, type }): NewEvent => {
      results[index] = "recorded";
      const { claim, outcome } = tries[index] as WebhookTry;
      const detail = `${type}, try ${claim.tries}: ${outcome.detail}`;
      return { attempt: claim, type: EVENT_OF_STATUS[status], reason: outcome.fault ?? type, detail };
    });
    recordEvents(services, tx, events);
    await services.queue.add(
      tx,
      "webhook",
      released
        .filter((row) => row.status === "pending")
        .map((row) => webhookJob({ ...row, app: (tries[row.index] as WebhookTry).claim.app }, row.wait)),
    );
    return results;
  });
}
