import type { WebhookStatus, WebhookType } from "../contract/states.ts";
import type { Sql } from "../db/database.ts";

export type StoredWebhook = {
  id: string;
  attemptId: string;
  type: WebhookType;
  status: WebhookStatus;
  tries: number;
  createdAt: Date;
  nextTryAt: Date | null;
};

/** The webhooks that these attempts caused, oldest first. None of it is secret. */
export function readWebhooks(sql: Sql, attemptIds: string[]): Promise<StoredWebhook[]> {
  return sql.query<StoredWebhook>(
    `select id, attempt_id as "attemptId", type, status, tries, created_at as "createdAt", next_try_at as "nextTryAt"
     from postproof.webhook_outbox where attempt_id = any($1) order by created_at`,
    [attemptIds],
  );
}
