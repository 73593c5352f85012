import type { WebhookType } from "../contract/states.ts";
import { columnsOf } from "../db/fields.ts";
import { webhookOutbox } from "../db/schema/webhooks.ts";

/** The table's alias in every hand-written statement. */
export const w = columnsOf(webhookOutbox, "w");

/** A person is waiting for the host app to hear of their proof. Nobody waits for the expiries of a large batch. */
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
  delaySeconds: delay || undefined,
});
