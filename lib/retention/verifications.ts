import { u, v } from "../db/aliases.ts";
import { bool, int, listOf, pick } from "../db/fields.ts";
import { statement } from "../db/statement.ts";
import { triesUserLock } from "../db/user-locks.ts";
import type { Purge } from "./purge.ts";

// Its users stay locked for the batch, which takes some tens of milliseconds.
export const VERIFICATIONS_PER_BATCH = 200;
const FIRST_ID = "00000000-0000-0000-0000-000000000000";

const cutoffOf = (days: string) => `now() - ${days} * interval '1 day'`;

// `days` is the shortest retention, before which nothing can be due.
const OLD = statement(
  { takes: { place: v.id, days: int() }, gives: pick(v, "id", "app") },
  ({ place, days }, columns) => `
    select ${columns} from (
      select id, app, created_at from postproof.verifications
      where id > ${place} order by id limit ${VERIFICATIONS_PER_BATCH}) v
    where v.created_at < ${cutoffOf(days)} order by v.id`,
);

const LOCK_DUE = statement(
  { takes: { ids: listOf(v.id), days: int() }, gives: pick(v, "id") },
  ({ ids, days }, columns) => `
    select ${columns} from postproof.verifications v
    where v.id = any(${ids}) and case when v.created_at < ${cutoffOf(days)} then ${triesUserLock("v.user_id")} end`,
);

// It keeps a verification whose mail is still to be sent or marked as expired, or has expired within the retention.
// It keeps one whose webhook waits, but only while the app has a URL to send it to.
// It also keeps one with a recent try of a mail or a webhook, which support may be asked about.
const DELETE_ENDED = statement(
  { takes: { ids: listOf(v.id), days: int(), hasWebhookUrl: bool() }, gives: pick(v, "userId") },
  ({ ids, days, hasWebhookUrl }, columns) => `
    delete from postproof.verifications v where v.id = any(${ids}) and not exists (
      select from postproof.verification_attempts a where a.verification_id = v.id and (
        a.seed is not null or a.expiry_due_at is not null
        or least(a.expires_at, v.closed_at) >= ${cutoffOf(days)}
        or (select o.lease_owner is not null from postproof.email_outbox o where o.aggregate_id = a.id)
        or (${hasWebhookUrl} and exists (
          select from postproof.webhook_outbox w where w.attempt_id = a.id and w.status = 'pending' offset 0))
        or exists (
          select from postproof.history e where e.attempt_id = a.id and e.at >= ${cutoffOf(days)}
            and (e.type like 'delivery.%' or e.type like 'webhook.%') offset 0)
      ) offset 0)
    returning ${columns}`,
);

const DELETE_EMPTY_USERS = statement(
  { takes: { ids: listOf(u.id) } },
  ({ ids }) => `
    delete from postproof.users u where u.id = any(${ids}) and u.verified_at is null
      and not exists (select from postproof.verifications v where v.user_id = u.id offset 0)`,
);

/**
 * Removes verifications that ended before their app's retention, each with all of its attempts and their history, and then
 * users who have neither a verification nor a proven address. IDs rise with time, so their index finds the oldest.
 */
export const purgeVerifications: Purge = {
  everySeconds: 60,

  async batch(tx, settings, place = FIRST_ID) {
    const shortest = Math.min(...settings.apps.values().map((app) => app.POSTPROOF_RETENTION_DAYS));
    const old = await tx.run(OLD, { place, days: shortest });
    if (old.length === 0) return { removed: 0 };

    const ofEachApp = [...Map.groupBy(old, (row) => row.app)].map(async ([name, rows]) => {
      // The retention of an app that this process does not know may be far longer.
      const app = settings.apps.get(name);
      if (!app) return [];
      const days = app.POSTPROOF_RETENTION_DAYS;
      const locked = await tx.run(LOCK_DUE, { ids: rows.map((row) => row.id), days });
      const hasWebhookUrl = app.POSTPROOF_WEBHOOK_URL !== undefined;
      return tx.run(DELETE_ENDED, { ids: locked.map((row) => row.id), days, hasWebhookUrl });
    });
    const removed = (await Promise.all(ofEachApp)).flat();
    await tx.run(DELETE_EMPTY_USERS, { ids: removed.map((row) => row.userId) });
    return {
      removed: removed.length,
      next: old.length === VERIFICATIONS_PER_BATCH ? old.at(-1)?.id : undefined,
    };
  },
};
