import type { AppScope } from "../../base/caller.ts";
import { a, v } from "../../db/aliases.ts";
import type { Transaction } from "../../db/database.ts";
import { type Field, int, like, listOf, pick, type RowOf, text } from "../../db/fields.ts";
import { hashedIs } from "../../db/schema/columns.ts";
import { statement } from "../../db/statement.ts";
import type { EventType } from "../../events/record.ts";

/** Rankings read this many of the latest attempts, so that they cost about the same at any traffic. */
export const SAMPLE_SIZE = 2000;
export const RANKING_SIZE = 10;

const gives = {
  ...pick(a, "id", "verificationId", "attemptNumber", "status", "createdAt"),
  ...pick(v, "addressKey", "email", "domain", "purpose"),
  steps: like(
    listOf(text() as Field<EventType>),
    "array(select distinct type from postproof.history where attempt_id = a.id)",
  ),
};

// An attempt does not name its app. A first mail is found through its verification, and the far fewer resends by time.
const LATEST = statement(
  { takes: { apps: listOf(v.app), seconds: int() }, gives },
  ({ apps, seconds }, columns) => {
    const newest = `created_at > now() - ${seconds} * interval '1 second' order by created_at desc limit ${SAMPLE_SIZE}`;
    return `
      select ${columns} from (
        select * from (
          select own.* from unnest(${apps}) wanted, lateral (
            select id as verification_id, 1 as attempt_number, created_at from postproof.verifications
            where ${hashedIs("app", "wanted")} and ${newest}) own
          union all (
            select verification_id, attempt_number, created_at from postproof.verification_attempts resend
            where attempt_number > 1
              and (select app = any(${apps}) from postproof.verifications where id = resend.verification_id)
              and ${newest})) mails
        order by created_at desc limit ${SAMPLE_SIZE}) latest,
      lateral (select * from postproof.verifications where id = latest.verification_id limit 1) v,
      lateral (select * from postproof.verification_attempts
               where verification_id = v.id and attempt_number = latest.attempt_number limit 1) a
      order by latest.created_at desc`;
  },
);

export type LatestAttempt = RowOf<typeof gives>;

/**
 * The latest attempts of `apps` in the last `seconds`, newest first. Give it a `db.transaction`. The ordinary planner
 * takes a burst that its statistics have not seen for a few rows, and then reads and sorts all of it.
 */
export const readLatestAttempts = (tx: Transaction, apps: AppScope, seconds: number) =>
  tx.run(LATEST, { apps, seconds });

/** How many records a figure is based on. `since` is the oldest one's time, and null if the range holds no older ones. */
export type Sample = { count: number; since: string | null };

/** `times` are those of the records that were read, newest first. */
export const sampleOf = (times: Date[]): Sample => ({
  count: times.length,
  since: times[SAMPLE_SIZE - 1]?.toISOString() ?? null,
});
