import { count, inArray, isNotNull, sql } from "drizzle-orm";
import type { Sql } from "../../db/database.ts";
import { counterTotals } from "../../db/schema/history.ts";
import { purges } from "../../db/schema/purges.ts";
import { webhookOutbox } from "../../db/schema/webhooks.ts";
import { MAX_COUNTED_BACKLOG, readBacklog } from "../../deliveries/backlog.ts";
import { liveWorkers } from "../../deliveries/workers.ts";
import { PURGES } from "../../retention/purges.ts";
import { type Installation, readRoutes } from "../installation.ts";

export type Total = typeof counterTotals.$inferSelect;
export type Readings = Awaited<ReturnType<typeof takeReadings>>;

async function countWaitingWebhooks({ orm }: Sql) {
  const { nextTryAt } = webhookOutbox;
  const waiting = orm
    .select({ nextTryAt })
    .from(webhookOutbox)
    .where(isNotNull(nextTryAt))
    .orderBy(nextTryAt)
    .limit(MAX_COUNTED_BACKLOG);
  const [row] = await orm.select({ count: count() }).from(waiting.as("waiting"));
  return row?.count ?? 0;
}

/** The state of the whole installation. None of these reads grows with its history. */
export async function takeReadings({ db, settings }: Installation) {
  const lag = sql`date_part('epoch', now() - ${purges.caughtUpAt})`.mapWith(Number);
  return {
    totals: await db.orm.select().from(counterTotals),
    purges: await db.orm
      .select({ name: purges.name, seconds: lag })
      .from(purges)
      .where(inArray(purges.name, Object.keys(PURGES))),
    waitingWebhooks: await countWaitingWebhooks(db),
    routes: await readRoutes(db, settings),
    backlog: await readBacklog(db),
    workers: (await liveWorkers(db)).length,
  };
}
