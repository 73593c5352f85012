import type { Purge } from "./purge.ts";
import { purgeVerifications } from "./verifications.ts";

export const ROWS_PER_BATCH = 1000;
// The console's overview shows a week, and tallies name nobody.
const MIN_TALLY_DAYS = 8;

/**
 * Removes the rows whose `column` lies more than `days` in the past. The table is small, or has an index on it.
 * It skips locked rows, so it cannot deadlock with anything.
 */
function olderThan(
  table: string,
  column: string,
  days: (retentionDays: number) => number,
  everySeconds = 600,
): Purge {
  return {
    everySeconds,
    async batch(tx, settings) {
      const [{ removed } = { removed: 0 }] = await tx.query<{ removed: number }>(
        `with gone as (
           delete from postproof.${table} where ctid = any(array(
             select ctid from postproof.${table} where ${column} < now() - $1 * interval '1 day'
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
  budgets: olderThan("budgets", "resets_at", atOnce, 10),
  verifications: purgeVerifications,
  refusals: olderThan("refusals", "at", byRetention),
  suppressions: olderThan("suppressions", "expires_at", atOnce),
  report_tokens: olderThan("report_tokens", "expires_at", atOnce),
  tallies: olderThan("tallies", "minute", (days) => Math.max(days, MIN_TALLY_DAYS)),
};
