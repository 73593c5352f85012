import { maskAddress } from "../base/address.ts";
import {
  type AttemptEntry,
  type AttemptsPage,
  MAX_PAGE_SIZE,
  type RefusalEntry,
} from "../contract/attempts.ts";
import type { Sql } from "../db/database.ts";
import { ANY_WORKER_IS_LIVE } from "../deliveries/workers.ts";
import { type Circumstances, diagnose } from "./diagnosis/diagnose.ts";
import { diagnoseRefusal } from "./diagnosis/refusal.ts";

const VERIFICATION_OF_REQUEST =
  "(select verification_id from postproof.verification_attempts where request_id = $1)";

/** A refused resend names its verification, and not the user. */
export const refusalsOfUser = (key: string) => `slot = any(array(
  select slot from postproof.refusals where user_key = ${key}
  union all
  select slot from postproof.refusals where verification_id = any(array(
    select id from postproof.verifications where user_id = (select id from postproof.users where key = ${key})))))`;

/** For each way to ask: the IDs of the attempts, and the condition on refusals. */
const MATCHES = {
  correlationId: {
    attempts: `select id from postproof.verification_attempts where correlation_id = $1
      union select attempt_id from postproof.events where correlation_id = $1`,
    refusals: "correlation_id = $1",
  },
  requestId: {
    attempts: `select id from postproof.verification_attempts where verification_id = ${VERIFICATION_OF_REQUEST}`,
    refusals: `verification_id = ${VERIFICATION_OF_REQUEST}`,
  },
  addressKey: {
    attempts: `select a.id from postproof.verifications v
      join postproof.verification_attempts a on a.verification_id = v.id where v.address_key = $1`,
    refusals: "address_key = $1",
  },
  userKey: {
    attempts: `select id from postproof.verification_attempts
      where user_id = (select id from postproof.users where key = $1)`,
    refusals: refusalsOfUser("$1"),
  },
};

export type AttemptsFilter = { by: keyof typeof MATCHES; value: string };

export const iso = (column: string) =>
  `to_char(${column} at time zone 'utc', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

// The database's clock orders attempts. Their IDs follow the clocks of the web processes.
const POSITION = "(extract(epoch from a.created_at) * 1e6)::bigint";

/** The redacted story of the matching attempts, oldest first, and the latest matching refusals. */
export async function findAttempts(
  sql: Sql,
  { by, value }: AttemptsFilter,
  { cursor, limit = MAX_PAGE_SIZE }: { cursor?: string; limit?: number } = {},
): Promise<AttemptsPage> {
  const [position = 0, afterId = null] = cursor?.split("_") ?? [];
  const [rows, refusals] = await Promise.all([
    sql.query<{ id: string; cursor: string }>(
      `select a.id, ${POSITION} || '_' || a.id as cursor from postproof.verification_attempts a
       where a.id = any(array(${MATCHES[by].attempts})) and (${POSITION}, a.id) > ($2, $3::uuid)
       order by a.created_at, a.id limit $4`,
      [value, position, afterId, limit + 1],
    ),
    cursor ? [] : findRefusals(sql, { by, value }),
  ]);
  const ids = rows.slice(0, limit).map((row) => row.id);
  const next_cursor = rows.length > limit ? (rows[limit - 1]?.cursor ?? null) : null;
  return { attempts: await readAttempts(sql, ids), refusals, next_cursor };
}

async function findRefusals(sql: Sql, { by, value }: AttemptsFilter): Promise<RefusalEntry[]> {
  const newestFirst = await sql.query<Omit<RefusalEntry, "diagnosis">>(
    `select ${iso("r.at")} as at, correlation_id, reason, detail, masked_email
     from postproof.refusals r where ${MATCHES[by].refusals} order by r.at desc limit ${MAX_PAGE_SIZE}`,
    [value],
  );
  return newestFirst.reverse().map((refusal) => ({ ...refusal, diagnosis: diagnoseRefusal(refusal) }));
}

const CIRCUMSTANCES = `json_build_object(
  'verificationState', (select v.state from postproof.verifications v where v.id = a.verification_id),
  'provenByAnother', (
    select (select u.verified_address_key = v.address_key and u.verified_at > v.created_at
            from postproof.users u where u.id = v.user_id)
    from postproof.verifications v where v.id = a.verification_id and v.state = 'replaced'),
  'hasExpired', a.expires_at <= now(),
  'anyWorkerIsLive', ${ANY_WORKER_IS_LIVE},
  'hostNotTold', (
    select bool_or((select w.status = 'failed' or (w.status = 'pending' and w.created_at < now() - interval '10 seconds')
        or (w.status = 'pending' and w.tries > 0 and w.lease_owner is null)
      from postproof.webhook_outbox w where w.attempt_id = sibling.id and w.type = 'verification.verified'))
    from postproof.verification_attempts sibling where sibling.verification_id = a.verification_id),
  'codeTrouble', (
    select e.reason from postproof.verification_attempts sibling,
    lateral (select * from postproof.events where attempt_id = sibling.id offset 0) e
    where sibling.verification_id = a.verification_id and e.at > a.created_at
      and (e.reason in ('wrong_code', 'malformed', 'code_budget_spent') or e.type = 'budgets.reset')
    order by e.id desc limit 1))`;

type StoredEntry = Omit<AttemptEntry, "masked_email" | "diagnosis"> & { email: string; now: Circumstances };

/** One statement, so that each attempt's status, outbox row and events are of one moment. */
export async function readAttempts(sql: Sql, ids: string[]): Promise<AttemptEntry[]> {
  if (ids.length === 0) return [];
  const rows = await sql.query<StoredEntry>(
    `select a.id, a.verification_id, a.request_id, a.correlation_id, a.attempt_number, a.status, a.reason,
       a.provider_message_id, ${iso("a.created_at")} as created_at, ${iso("a.expires_at")} as expires_at,
       (select v.email from postproof.verifications v where v.id = a.verification_id),
       (select json_build_object('id', o.id, 'event_type', o.event_type, 'aggregate_id', o.aggregate_id,
          'payload', o.payload, 'tries', o.tries, 'sent_at', ${iso("o.sent_at")})
        from postproof.email_outbox o where o.aggregate_id = a.id) as outbox,
       (select coalesce(json_agg(json_build_object('type', e.type, 'at', ${iso("e.at")},
          'correlation_id', coalesce(e.correlation_id, a.correlation_id), 'reason', e.reason, 'detail', e.detail)
          order by e.id), '[]')
        from postproof.events e where e.attempt_id = a.id) as events,
       ${CIRCUMSTANCES} as now
     from postproof.verification_attempts a where a.id = any($1) order by a.created_at, a.id`,
    [ids],
  );
  return rows.map(({ email, now, ...attempt }) => ({
    ...attempt,
    masked_email: maskAddress(email),
    diagnosis: diagnose(attempt, now),
  }));
}
