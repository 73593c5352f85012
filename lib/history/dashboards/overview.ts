import { DURATION_BOUNDS } from "../../base/durations.ts";
import type { Range } from "../../contract/console.ts";
import type { Database } from "../../db/database.ts";
import { MAX_COUNTED_BACKLOG, readBacklog } from "../../deliveries/backlog.ts";
import { liveWorkers } from "../../deliveries/workers.ts";
import { failureClassOf } from "../../events/failure-class.ts";
import { LATEST_ATTEMPTS, SAMPLE_SIZE } from "./latest.ts";
import { readCounters, secondsOf } from "./series.ts";

type DomainRow = Record<"mails" | "failed" | "delayed" | "expired" | "confirmed", number> & {
  domain: string;
};

const WORST_DOMAINS = `select * from (
    select v.domain, count(*)::int as mails,
      count(*) filter (where a.status = 'failed')::int as failed,
      count(*) filter (where a.status in ('queued', 'sending') and a.reason is not null)::int as delayed,
      count(*) filter (where a.status = 'expired')::int as expired,
      count(*) filter (where a.status = 'confirmed')::int as confirmed
    from ${LATEST_ATTEMPTS} group by v.domain) d
  where failed + delayed + expired > 0
  -- The share of mail in trouble, damped so that one typo does not outrank a domain that blocks us.
  order by (failed + delayed + expired / 2.0) / (mails + 10) desc, domain limit 10`;

/** Counts per duration, and the bounds under which half and 95% of them lie. A bound of null is "longer". */
function spreadOf(totals: { label: string; count: number }[]) {
  const buckets = DURATION_BOUNDS.map((bound) => ({
    bound: Number.isFinite(bound) ? bound : null,
    count: totals.find(({ label }) => label === String(bound))?.count ?? 0,
  }));
  const total = buckets.reduce((sum, { count }) => sum + count, 0);
  function boundOf(share: number) {
    let seen = 0;
    for (const { bound, count } of buckets) {
      seen += count;
      if (seen >= total * share) return bound;
    }
    return null;
  }
  return { buckets, total, median: boundOf(0.5), p95: boundOf(0.95) };
}

export type Overview = Awaited<ReturnType<typeof readOverview>>;

export async function readOverview(db: Database, range: Range) {
  const [counters, [backlog, workers, domains]] = await Promise.all([
    readCounters(db, range),
    db.transaction((tx) =>
      Promise.all([readBacklog(tx), liveWorkers(tx), tx.query<DomainRow>(WORST_DOMAINS, [secondsOf(range)])]),
    ),
  ]);
  return {
    mail: counters.series({
      requested: ({ name }) => name === "attempt.created",
      sent: ({ name }) => name === "delivery.sent",
      confirmed: ({ name }) => name === "token.consumed",
    }),
    failures: counters.series({
      database: (counter) => failureClassOf(counter) === "database",
      provider: (counter) => failureClassOf(counter) === "provider",
      invalid_token: (counter) => failureClassOf(counter) === "invalid_token",
    }),
    time_to_send: spreadOf(counters.totals("seconds_to_send")),
    time_to_confirm: spreadOf(counters.totals("seconds_to_confirm")),
    queue: {
      depth: backlog.depth,
      more: backlog.depth === MAX_COUNTED_BACKLOG,
      oldest_seconds: backlog.oldestSeconds,
    },
    workers: workers.map(({ id, host, connections, startedAt }) => ({
      id,
      host,
      connections,
      started_at: startedAt.toISOString(),
    })),
    domains,
    sample_size: SAMPLE_SIZE,
  };
}
