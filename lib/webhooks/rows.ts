import type { WebhookType } from "../contract/states.ts";
import { columnsOf } from "../db/fields.ts";
import { webhookOutbox } from "../db/schema/webhooks.ts";

/** Every hand-written statement calls the table so. */
export const w = columnsOf(webhookOutbox, "w");

/** A person waits for the host app to hear of a proof, and nobody for it to hear that a batch has run out. */
const PRIORITY: Record<WebhookType, number> = {
  "verification.verified": 0,
  "verification.undeliverable": -1,
  "verification.expired": -2,
};

/** A row has at most one job, since the job takes the row's ID. */
export const webhookJob = ({ id, app, type }: { id: string; app: string; type: WebhookType }, delay = 0) => ({
  id,
  app,
  priority: PRIORITY[type],
  startAfter: delay || undefined,
});
