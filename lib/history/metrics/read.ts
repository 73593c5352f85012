import type { Sql } from "../../db/database.ts";
import { MAX_COUNTED_BACKLOG, readBacklog } from "../../deliveries/backlog.ts";
import { liveWorkers } from "../../deliveries/workers.ts";
import { PURGES } from "../../retention/purges.ts";

export type Total = { name: string; label: string; count: number };
export type Readings = Awaited<ReturnType<typeof takeReadings>>;

/** The state of the whole installation. None of these reads grows with its history. */
export async function takeReadings(db: Sql) {
  const totals = await db.query<Total>("select name, label, count::float8 from postproof.tally_totals");
  const purges = await db.query<{ name: string; seconds: number }>(
    `select name, date_part('epoch', now() - caught_up_at) as seconds from postproof.purges where name = any($1)`,
    [Object.keys(PURGES)],
  );
  const [webhooks] = await db.query<{ waiting: number }>(
    `select count(*)::int as waiting from (
       select from postproof.webhook_outbox where next_try_at is not null order by next_try_at limit ${MAX_COUNTED_BACKLOG}) w`,
  );
  return {
    totals,
    purges,
    waitingWebhooks: webhooks?.waiting ?? 0,
    backlog: await readBacklog(db),
    workers: (await liveWorkers(db)).length,
  };
}
