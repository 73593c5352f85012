import { and, lt, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Settings } from "../config/settings.ts";
import { budgets } from "../db/schema/budgets.ts";
import { appCounters, counters, refusals } from "../db/schema/history.ts";
import { reportTokens, suppressions } from "../db/schema/providers.ts";
import { auditLog, staffChallenges, staffSessions } from "../db/schema/staff.ts";
import type { Purge } from "./purge.ts";
import { purgeVerifications } from "./verifications.ts";

export const ROWS_PER_BATCH = 1000;
// The console's overview shows a week, and counters name nobody.
const MIN_COUNTER_DAYS = 8;
// Misuse by staff can come to light long after the mail is forgotten, and the log holds no user's address.
const MIN_AUDIT_DAYS = 365;

/**
 * Removes the rows whose `column` lies more than `days` in the past. The table is small, or has an index on it.
 * For any other table, name as `risingId` an indexed column that grows with time. Only its lowest rows are looked at.
 * It skips locked rows, so it cannot deadlock with anything.
 */
function olderThan(
  column: PgColumn,
  days: (settings: Settings) => number | SQL,
  { everySeconds = 600, risingId }: { everySeconds?: number; risingId?: PgColumn } = {},
): Purge {
  return {
    everySeconds,
    async batch({ orm }, settings) {
      const { table } = column;
      const cutoff = sql`now() - ${days(settings)} * interval '1 day'`;
      const first = risingId && orm.select({ risingId }).from(table).orderBy(risingId).limit(ROWS_PER_BATCH);
      const due = orm
        .select({ place: sql`ctid` })
        .from(table)
        .where(and(first && sql`${risingId} = any(array${first})`, lt(column, cutoff)))
        .orderBy(column)
        .limit(ROWS_PER_BATCH)
        .for("update", { skipLocked: true });
      const removed = (await orm.delete(table).where(sql`ctid = any(array${due})`)).rowCount ?? 0;
      return { removed, next: removed === ROWS_PER_BATCH ? "" : undefined };
    },
  };
}

const atOnce = () => 0;
const longestRetention = (least: number) => (settings: Settings) =>
  Math.max(least, ...settings.apps.values().map((app) => app.POSTPROOF_RETENTION_DAYS));

function retentionOfRefusal(settings: Settings) {
  const days = Object.fromEntries(
    settings.apps.values().map((app) => [app.name, app.POSTPROOF_RETENTION_DAYS]),
  );
  return sql`coalesce((${JSON.stringify(days)}::jsonb ->> ${refusals.app})::int, ${longestRetention(1)(settings)})`;
}

export const PURGES: Record<string, Purge> = {
  // Often, since every new caller adds a row.
  budgets: olderThan(budgets.resetsAt, atOnce, { everySeconds: 10 }),
  verifications: purgeVerifications,
  refusals: olderThan(refusals.at, retentionOfRefusal),
  suppressions: olderThan(suppressions.expiresAt, atOnce),
  report_tokens: olderThan(reportTokens.expiresAt, atOnce),
  tallies: olderThan(counters.minute, longestRetention(MIN_COUNTER_DAYS)),
  tallies_by_app: olderThan(appCounters.minute, () => MIN_COUNTER_DAYS),
  staff_sessions: olderThan(staffSessions.expiresAt, atOnce),
  staff_challenges: olderThan(staffChallenges.expiresAt, atOnce),
  audit_log: olderThan(auditLog.at, longestRetention(MIN_AUDIT_DAYS), { risingId: auditLog.id }),
};
