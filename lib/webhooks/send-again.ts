import { desc, eq, sql } from "drizzle-orm";
import type { Caller } from "../base/caller.ts";
import type { Transaction } from "../db/database.ts";
import { webhookOutbox } from "../db/schema/webhooks.ts";
import { type AttemptRef, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { webhookJob } from "./rows.ts";

type SentAgain = { outcome: "queued" | "not_found" | "webhooks_off" };

/**
 * Makes an attempt's newest webhook due now, under its old ID and with its whole time for retries.
 * It takes the transaction, so that an audit row can join it. The caller holds the user's lock.
 */
export async function sendWebhookAgain(
  services: Services,
  tx: Transaction,
  { attempt, caller }: { attempt: AttemptRef; caller: Caller },
): Promise<SentAgain> {
  if (!services.settings.apps.get(attempt.app)?.POSTPROOF_WEBHOOK_URL) return { outcome: "webhooks_off" };
  const { id, attemptId, type, leaseOwner, nextTryAt, createdAt } = webhookOutbox;
  const newest = tx.orm
    .select({ id })
    .from(webhookOutbox)
    .where(eq(attemptId, attempt.id))
    .orderBy(desc(createdAt))
    .limit(1);
  const [webhook] = await tx.orm
    .update(webhookOutbox)
    .set({
      status: "pending",
      tries: 0,
      queuedAt: sql`now()`,
      // A try under way keeps its lease, so that it still shows in the history. Its end adds the job.
      nextTryAt: sql`case when ${leaseOwner} is null then now() else ${nextTryAt} end`,
    })
    .where(eq(id, newest))
    .returning({ id, type, leaseOwner });
  if (!webhook) return { outcome: "not_found" };

  if (!webhook.leaseOwner) {
    const job = webhookJob({ ...webhook, app: attempt.app });
    services.queue.remove(tx, "webhook", [job]);
    await services.queue.add(tx, "webhook", [job]);
  }
  recordEvents(services, tx, [
    { attempt, caller, type: "webhook.queued", reason: webhook.type, detail: "Sent again by support" },
  ]);
  return { outcome: "queued" };
}
