import { inArray } from "drizzle-orm";
import type { Sql } from "../db/database.ts";
import { webhookOutbox } from "../db/schema/webhooks.ts";

/** The webhooks that these attempts caused, oldest first. None of it is secret. */
export function readWebhooks(sql: Sql, attemptIds: string[]) {
  const { id, attemptId, type, status, tries, createdAt, nextTryAt } = webhookOutbox;
  return sql.orm
    .select({ id, attemptId, type, status, tries, createdAt, nextTryAt })
    .from(webhookOutbox)
    .where(inArray(attemptId, attemptIds))
    .orderBy(createdAt)
    .execute();
}
