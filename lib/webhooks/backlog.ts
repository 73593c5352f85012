import { count, eq, isNotNull, sql } from "drizzle-orm";
import type { Sql } from "../db/database.ts";
import { attempts, verifications } from "../db/schema/verifications.ts";
import { webhookOutbox } from "../db/schema/webhooks.ts";
import { MAX_COUNTED_BACKLOG } from "../deliveries/backlog.ts";

/** The webhooks that each host app has yet to accept. An app with none has no row. */
export function readWebhookBacklogs({ orm }: Sql) {
  const { attemptId, tries, queuedAt, nextTryAt } = webhookOutbox;
  const waiting = orm
    .select({ attemptId, tries, queuedAt })
    .from(webhookOutbox)
    .where(isNotNull(nextTryAt))
    .orderBy(nextTryAt)
    .limit(MAX_COUNTED_BACKLOG)
    .as("waiting");
  return orm
    .select({
      app: verifications.app,
      depth: count(),
      retried: sql`count(*) filter (where ${waiting.tries} > 1)`.mapWith(Number),
      oldestSeconds: sql`date_part('epoch', now() - min(${waiting.queuedAt}))`.mapWith(Number),
    })
    .from(waiting)
    .innerJoin(attempts, eq(attempts.id, waiting.attemptId))
    .innerJoin(verifications, eq(verifications.id, attempts.verificationId))
    .groupBy(verifications.app);
}
