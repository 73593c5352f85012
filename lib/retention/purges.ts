import type { Purge } from "./purge.ts";
import { purgeVerifications } from "./verifications.ts";

export const ROWS_PER_BATCH = 1000;
// The console's overview shows a week, and counters name nobody.
const MIN_COUNTER_DAYS = 8;
// Misuse by staff can come to light long after the mail is forgotten, and the log holds no user's address.
const MIN_AUDIT_DAYS = 365;

/**
 * Removes the rows whose `column` lies more than `days` in the past. The table is small, or has an index on it.
 * Otherwise, `among` narrows the search to the oldest rows by another index.
 * It skips locked rows, so it cannot deadlock with anything.
 */
function olderThan(
  table: string,
  column: string,
  days: (retentionDays: number) => number,
  { everySeconds = 600, among = "true" } = {},
): Purge {
  return {
    everySeconds,
    async batch(tx, settings) {
      const [{ removed } = { removed: 0 }] = await tx.query<{ removed: number }>(
        `with gone as (
           delete from postproof.${table} where ctid = any(array(
             select ctid from postproof.${table} where ${among} and ${column} < now() - $1 * interval '1 day'
             order by ${column} limit ${ROWS_PER_BATCH} for update skip locked))
           returning 1)
         select count(*)::int as removed from gone`,
        [days(settings.POSTPROOF_RETENTION_DAYS)],
      );
      return { removed, next: removed === ROWS_PER_BATCH ? "" : undefined };
    },
  };
}

const atOnce = () => 0;
const byRetention = (days: number) => days;

export const PURGES: Record<string, Purge> = {
  // Often, since every new caller adds a row.
  budgets: olderThan("budgets", "resets_at", atOnce, { everySeconds: 10 }),
  verifications: purgeVerifications,
  refusals: olderThan("refusals", "at", byRetention),
  suppressions: olderThan("suppressions", "expires_at", atOnce),
  report_tokens: olderThan("report_tokens", "expires_at", atOnce),
  tallies: olderThan("tallies", "minute", (days) => Math.max(days, MIN_COUNTER_DAYS)),
  staff_sessions: olderThan("staff_sessions", "expires_at", atOnce),
  staff_challenges: olderThan("staff_challenges", "expires_at", atOnce),
  audit_log: olderThan("audit_log", "at", (days) => Math.max(days, MIN_AUDIT_DAYS), {
    among: `id = any(array(select id from postproof.audit_log order by id limit ${ROWS_PER_BATCH}))`,
  }),
};
