import { count, isNotNull, sql } from "drizzle-orm";
import { formatDuration } from "../../lib/base/durations.ts";
import type { Settings } from "../../lib/config/settings.ts";
import type { Sql } from "../../lib/db/database.ts";
import { webhookOutbox } from "../../lib/db/schema/webhooks.ts";
import { type Finding, ok, warning } from "./finding.ts";

// A deploy of the host app passes sooner.
const LONG_WAIT_SECONDS = 600;

/** Undefined where there is no webhook, and none waits. */
export async function checkWebhook(
  db: Sql,
  { defaultApp: { POSTPROOF_WEBHOOK_URL: url } }: Settings,
): Promise<Finding[] | undefined> {
  const [{ waiting = 0, refused = 0, oldestSeconds = 0 } = {}] = await db.orm
    .select({
      waiting: count(),
      refused: sql`count(*) filter (where ${webhookOutbox.tries} > 1)`.mapWith(Number),
      oldestSeconds: sql`coalesce(extract(epoch from now() - min(${webhookOutbox.queuedAt})), 0)`.mapWith(
        Number,
      ),
    })
    .from(webhookOutbox)
    .where(isNotNull(webhookOutbox.nextTryAt));
  if (waiting === 0) return url ? [ok("None is waiting.")] : undefined;

  const text = `Waiting: ${waiting}, the oldest for ${formatDuration(oldestSeconds)}. Tried more than once: ${refused}.`;
  if (!url) return [warning(text, "They leave once the workers have POSTPROOF_WEBHOOK_URL.")];
  if (refused === 0 && oldestSeconds < LONG_WAIT_SECONDS) return [ok(text)];
  return [
    warning(
      text,
      "Check that POSTPROOF_WEBHOOK_URL answers with a 2xx. An attempt's page in the console shows each answer.",
    ),
  ];
}
