import { triesUserLock } from "../db/user-locks.ts";
import type { Purge } from "./purge.ts";

// Its users stay locked for the batch, which takes some tens of milliseconds.
export const VERIFICATIONS_PER_BATCH = 200;
const FIRST_ID = "00000000-0000-0000-0000-000000000000";
const CUTOFF = "now() - $2 * interval '1 day'";

// An expired verification can be resent for a day, which is the shortest retention that the setting allows.
// Mail that is `sent`, or may be, has yet to be marked as expired, and the host app to be told so.
// A waiting webhook counts only while there is a URL ($3) to send it to. A late try keeps its story for support.
const ATTEMPT_IS_NEEDED = `a.seed is not null
  or a.status = 'sent' or (a.status = 'failed' and a.reason = 'outcome_unknown')
  or least(a.expires_at, v.closed_at) >= ${CUTOFF}
  or (select o.lease_owner is not null from postproof.email_outbox o where o.aggregate_id = a.id)
  or ($3 and exists (select from postproof.webhook_outbox w where w.attempt_id = a.id and w.status = 'pending' offset 0))
  or exists (select from postproof.events e
    where e.attempt_id = a.id and e.at >= ${CUTOFF} and (e.type like 'delivery.%' or e.type like 'webhook.%') offset 0)`;

/**
 * Removes verifications that ended before the retention, each with all of its attempts and their history, and then
 * users who have neither a verification nor a proven address. IDs rise with time, so the key's index finds the oldest.
 */
export const purgeVerifications: Purge = {
  everySeconds: 60,

  async batch(tx, settings, place = FIRST_ID) {
    const retentionDays = settings.POSTPROOF_RETENTION_DAYS;
    const old = await tx.query<{ id: string; locked: boolean }>(
      `select page.id, ${triesUserLock("page.user_id")} as locked
       from (select id, user_id, created_at from postproof.verifications
             where id > $1 order by id limit ${VERIFICATIONS_PER_BATCH}) page
       where page.created_at < ${CUTOFF} order by page.id`,
      [place, retentionDays],
    );
    if (old.length === 0) return { removed: 0 };

    const removed = await tx.query<{ userId: string }>(
      `delete from postproof.verifications v where v.id = any($1) and not exists (
         select from postproof.verification_attempts a
         where a.verification_id = v.id and (${ATTEMPT_IS_NEEDED}) offset 0)
       returning v.user_id as "userId"`,
      [
        old.filter((row) => row.locked).map((row) => row.id),
        retentionDays,
        settings.POSTPROOF_WEBHOOK_URL !== undefined,
      ],
    );
    await tx.query(
      `delete from postproof.users u where u.id = any($1) and u.verified_at is null
         and not exists (select from postproof.verifications v where v.user_id = u.id offset 0)`,
      [removed.map((row) => row.userId)],
    );
    return {
      removed: removed.length,
      next: old.length === VERIFICATIONS_PER_BATCH ? old.at(-1)?.id : undefined,
    };
  },
};
