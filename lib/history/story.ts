import { desc, eq } from "drizzle-orm";
import type { AppScope } from "../base/caller.ts";
import type { Sql } from "../db/database.ts";
import { attempts, users, verifications } from "../db/schema/verifications.ts";
import { readSuppressions } from "../deliveries/suppressions/read.ts";
import { readWebhooks } from "../webhooks/read.ts";
import type { Installation, Routing } from "./installation.ts";
import { readAttempts } from "./read-attempts.ts";
import { findLeadingAttempt } from "./situation.ts";
import { timelineOf } from "./timeline.ts";
import { readUser } from "./users.ts";
import { maskUserId, readRefusalViews, viewOf } from "./views.ts";

// The resend budget keeps real verifications far below it.
const MAX_ATTEMPTS = 100;

export type Story = NonNullable<Awaited<ReturnType<typeof readStory>>>;

/** All that staff may know about an attempt and its verification. The console and `trace` both show this. */
export const readStory = ({ db, settings }: Installation, apps: AppScope, attemptId: string) =>
  db.ordinaryTransaction((tx) => readIn(tx, settings, apps, attemptId));

async function readIn(sql: Sql, routing: Routing, apps: AppScope, attemptId: string) {
  const [found] = await sql.orm
    .select({ verification: verifications, userId: users.externalId })
    .from(attempts)
    .innerJoin(verifications, eq(verifications.id, attempts.verificationId))
    .innerJoin(users, eq(users.id, verifications.userId))
    .where(eq(attempts.id, attemptId));
  if (!found || !apps.includes(found.verification.app)) return undefined;
  const { verification, userId } = found;
  const siblings = await sql.orm
    .select({ id: attempts.id })
    .from(attempts)
    .where(eq(attempts.verificationId, verification.id))
    .orderBy(desc(eq(attempts.id, attemptId)), desc(attempts.attemptNumber))
    .limit(MAX_ATTEMPTS);
  const attemptIds = siblings.map(({ id }) => id);
  const [entries, refusals, webhooks, [suppression], user] = await Promise.all([
    readAttempts(sql, routing, apps, attemptIds),
    readRefusalViews(sql, routing, apps, [{ kind: "verification ID", value: verification.id }]),
    readWebhooks(sql, attemptIds),
    readSuppressions(sql, [verification.addressKey]),
    userId === null ? undefined : readUser(sql, String(verification.userId), verification.addressKey),
  ]);
  const views = entries.map(viewOf);
  const own = views.find(({ id }) => id === attemptId.toLowerCase());
  if (!own) return undefined;
  const leadingId = await findLeadingAttempt(sql, verification.id);
  const leading =
    views.find(({ id }) => id === leadingId) ??
    (await readAttempts(sql, routing, apps, leadingId ? [leadingId] : []))[0] ??
    own;
  return {
    attempt_id: own.id,
    masked_email: own.masked_email,
    /** How things stand now. It may come from a later mail than the one that was asked for. */
    diagnosis: leading.diagnosis,
    diagnosed_attempt_id: leading.id,
    verification: {
      id: verification.id,
      app: verification.app,
      state: verification.state,
      domain: verification.domain,
      purpose: verification.purpose,
      method: verification.method,
      lifetime_seconds: verification.lifetimeSeconds,
      begun_with_key: verification.begunWithKey,
      created_at: verification.createdAt.toISOString(),
      user_id: userId && maskUserId(userId),
    },
    /** Null where the address itself is the user. */
    user: user ?? null,
    attempts: views.map(({ events, ...attempt }) => attempt),
    timeline: timelineOf(views, refusals),
    webhooks: webhooks.map(({ id, attemptId, type, status, tries, nextTryAt }) => ({
      id,
      attempt_id: attemptId,
      type,
      status,
      tries,
      next_try_at: nextTryAt?.toISOString() ?? null,
    })),
    suppression: suppression
      ? {
          reason: suppression.reason,
          detail: suppression.detail,
          attempt_id: suppression.attemptId,
          since: suppression.createdAt.toISOString(),
          until: suppression.expiresAt.toISOString(),
        }
      : null,
  };
}
