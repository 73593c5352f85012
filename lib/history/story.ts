import type { Method, VerificationState } from "../contract/states.ts";
import type { Sql } from "../db/database.ts";
import { readSuppressions } from "../deliveries/suppressions/read.ts";
import { readWebhooks } from "../webhooks/read.ts";
import { iso } from "./iso.ts";
import { readAttempts } from "./read-attempts.ts";
import { readRefusals } from "./refusals.ts";
import { timelineOf } from "./timeline.ts";
import { maskUserId, viewOf } from "./views.ts";

type Verification = {
  id: string;
  state: VerificationState;
  user_id: string | null;
  domain: string;
  method: Method;
  lifetime_seconds: number;
  begun_with_key: boolean;
  created_at: string;
};

// The resend budget keeps real verifications far below it.
const MAX_ATTEMPTS = 100;

export type Story = NonNullable<Awaited<ReturnType<typeof readStory>>>;

/** All that staff may know about an attempt and its verification. The console and `trace` both show this. */
export async function readStory(sql: Sql, attemptId: string) {
  const [found] = await sql.query<Verification & { attemptIds: string[]; addressKey: string }>(
    `select v.id, v.address_key as "addressKey", v.state, v.domain, v.method, v.lifetime_seconds, v.begun_with_key,
       ${iso("v.created_at")} as created_at,
       (select u.external_id from postproof.users u where u.id = v.user_id) as user_id,
       array(select a.id from postproof.verification_attempts a where a.verification_id = v.id
             order by a.id = $1 desc, a.attempt_number desc limit ${MAX_ATTEMPTS}) as "attemptIds"
     from postproof.verifications v
     where v.id = (select verification_id from postproof.verification_attempts where id = $1)`,
    [attemptId],
  );
  if (!found) return undefined;
  const { attemptIds, addressKey, ...verification } = found;
  const [entries, refusals, webhooks, [suppression]] = await Promise.all([
    readAttempts(sql, attemptIds),
    readRefusals(sql, "verification_id = $1", verification.id),
    readWebhooks(sql, attemptIds),
    readSuppressions(sql, [addressKey]),
  ]);
  const views = entries.map(viewOf);
  const own = views.find(({ id }) => id === attemptId.toLowerCase());
  if (!own) return undefined;
  return {
    attempt_id: own.id,
    masked_email: own.masked_email,
    diagnosis: own.diagnosis,
    verification: { ...verification, user_id: verification.user_id && maskUserId(verification.user_id) },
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
