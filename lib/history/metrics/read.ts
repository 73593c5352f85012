import { inArray, sql } from "drizzle-orm";
import { DEFAULT_APP } from "../../base/caller.ts";
import type { Sql } from "../../db/database.ts";
import { counterTotals } from "../../db/schema/history.ts";
import { purges } from "../../db/schema/purges.ts";
import { readBacklogs } from "../../deliveries/backlog.ts";
import { liveWorkers } from "../../deliveries/workers.ts";
import { NO_APP } from "../../observability/counters.ts";
import { PURGES } from "../../retention/purges.ts";
import { readWebhookBacklogs } from "../../webhooks/backlog.ts";
import { type Installation, readRoutesOfApps } from "../installation.ts";

export type Total = typeof counterTotals.$inferSelect;
export type Readings = Awaited<ReturnType<typeof takeReadings>>;

const readPurgeLags = ({ orm }: Sql) =>
  orm
    .select({
      name: purges.name,
      seconds: sql`date_part('epoch', now() - ${purges.caughtUpAt})`.mapWith(Number),
    })
    .from(purges)
    .where(inArray(purges.name, Object.keys(PURGES)));

/** The state of one app, or of all, and of the processes. None of these reads grows with the history. */
export async function takeReadings({ db, settings }: Installation, only?: string) {
  const [mail, webhooks] = [await readBacklogs(db), await readWebhookBacklogs(db)];
  // Mail also waits for an app that this process does not know.
  const names = only ? [only] : [...new Set([...settings.apps.keys(), ...mail.map(({ app }) => app)])];
  const routesOf = await readRoutesOfApps(db, settings, names);
  const totals = await db.orm
    .select()
    .from(counterTotals)
    .where(inArray(counterTotals.app, [NO_APP, ...names]));
  const totalsOf = Map.groupBy(totals, ({ app }) => app);
  const hasOneApp = settings.apps.size === 1;
  return {
    apps: names.map((name) => ({
      labels: hasOneApp && name === DEFAULT_APP ? {} : { app: name },
      totals: totalsOf.get(name) ?? [],
      routes: routesOf(name),
      mail: mail.find(({ app }) => app === name),
      webhooks: webhooks.find(({ app }) => app === name),
    })),
    // What the purge has removed would tell one app how busy the others are.
    totals: (totalsOf.get(NO_APP) ?? []).filter(({ name }) => name !== "purged" || !only || hasOneApp),
    purges: await readPurgeLags(db),
    workers: (await liveWorkers(db)).length,
  };
}
