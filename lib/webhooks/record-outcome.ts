import type { Transaction } from "../db/database.ts";
import { bool, float, int, pick } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import { type NewEvent, recordEvents } from "../events/record.ts";
import { recordTries } from "../queue/record-tries.ts";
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
export const recordWebhookTries = (services: Services, tries: WebhookTry[]) =>
  recordTries(services.db, tries, (tx, free) => settleTries(services, tx, free));

async function settleTries(services: Services, tx: Transaction, tries: WebhookTry[]) {
  const ended = tries.map(({ claim, outcome }, index) => ({
    index,
    id: claim.outboxId,
    owner: claim.leaseOwner,
    sent: !outcome.fault,
    wait: backoffSeconds(claim.tries),
  }));
  const released = await tx.run(RELEASE, { ended });
  const tryOf = ({ index }: { index: number }) => tries[index] as WebhookTry;

  const events = released.map((row): NewEvent => {
    const { claim, outcome } = tryOf(row);
    const detail = `${row.type}, try ${claim.tries}: ${outcome.detail}`;
    return { attempt: claim, type: EVENT_OF_STATUS[row.status], reason: outcome.fault ?? row.type, detail };
  });
  recordEvents(services, tx, events);
  await services.queue.add(
    tx,
    "webhook",
    released
      .filter((row) => row.status === "pending")
      .map((row) => webhookJob({ ...row, app: tryOf(row).claim.app }, row.wait)),
  );
  return new Set(released.map(tryOf));
}
