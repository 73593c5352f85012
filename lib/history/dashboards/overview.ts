import type { AppScope } from "../../base/caller.ts";
import { DURATION_BOUNDS } from "../../base/durations.ts";
import type { Range } from "../../contract/console.ts";
import { MAX_COUNTED_BACKLOG, readBacklog } from "../../deliveries/backlog.ts";
import { liveWorkers } from "../../deliveries/workers.ts";
import { failureClassOf } from "../../events/failure-class.ts";
import type { EventType } from "../../events/record.ts";
import { type Installation, readRoutes } from "../installation.ts";
import { funnelOf } from "./funnel.ts";
import { type LatestAttempt, RANKING_SIZE, readLatestAttempts, sampleOf } from "./latest.ts";
import { describeRoutes } from "./routes.ts";
import { readCounters, secondsOf } from "./series.ts";

const DELAYS: EventType[] = ["delivery.retried", "delivery.uncertain", "provider.deferred"];
const FAILURES: EventType[] = ["delivery.failed", "provider.bounced"];

const hasStep = ({ steps }: LatestAttempt, types: EventType[]) => steps.some((step) => types.includes(step));

/** Correcting a mistyped address revokes its failed mail. Only the history then shows that it had failed. */
const hasFailed = (mail: LatestAttempt) =>
  mail.status === "failed" || (mail.status === "revoked" && hasStep(mail, FAILURES));

function worstDomains(latest: LatestAttempt[]) {
  const rows = [...Map.groupBy(latest, (attempt) => attempt.domain)].map(([domain, own]) => ({
    domain,
    mails: own.length,
    failed: own.filter(hasFailed).length,
    delayed: own.filter((mail) => !hasFailed(mail) && hasStep(mail, DELAYS)).length,
    expired: own.filter(({ status }) => status === "expired").length,
  }));
  // The share of mail in trouble, damped so that one typo does not outrank a domain that blocks us.
  const trouble = (row: (typeof rows)[number]) =>
    (row.failed + row.delayed + row.expired / 2) / (row.mails + 10);
  return rows
    .filter((row) => trouble(row) > 0)
    .sort((x, y) => trouble(y) - trouble(x) || x.domain.localeCompare(y.domain))
    .slice(0, RANKING_SIZE);
}

/** Counts per duration, and the bounds under which half and 95% of them lie. A bound of null is "longer". */
function distributionOf(totals: { label: string; count: number }[]) {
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

/** The figures of all apps, or of `only` some. */
export async function readOverview({ db, settings }: Installation, range: Range, only?: AppScope) {
  const [counters, routes, [backlog, workers, latest]] = await Promise.all([
    readCounters(db, range, only),
    readRoutes(db, settings, only),
    db.transaction((tx) =>
      Promise.all([
        readBacklog(tx, only),
        liveWorkers(tx),
        readLatestAttempts(tx, only ?? [...settings.apps.keys()], secondsOf(range)),
      ]),
    ),
  ]);
  return {
    mail: counters.series({
      requested: ({ name, label }) => name === "attempt.created" && label !== "notice",
      sent: ({ name }) => name === "delivery.sent",
      confirmed: ({ name }) => name === "token.consumed",
    }),
    failures: counters.series({
      database: (counter) => failureClassOf(counter) === "database",
      provider: (counter) => failureClassOf(counter) === "provider",
      invalid_token: (counter) => failureClassOf(counter) === "invalid_token",
    }),
    time_to_send: distributionOf(counters.totals("seconds_to_send")),
    time_to_confirm: distributionOf(counters.totals("seconds_to_confirm")),
    queue: {
      depth: backlog.depth,
      more: backlog.depth === MAX_COUNTED_BACKLOG,
      oldest_seconds: backlog.oldestSeconds,
    },
    routes: describeRoutes(routes, counters.totals("route.tries"), counters.now),
    workers: workers.map(({ id, host, connections, startedAt }) => ({
      id,
      host,
      connections,
      started_at: startedAt.toISOString(),
    })),
    domains: worstDomains(latest),
    funnel: funnelOf(latest),
    mail_sample: sampleOf(latest.map(({ createdAt }) => createdAt)),
  };
}
