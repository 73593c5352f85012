import { type AttemptsPage, MAX_PAGE_SIZE, type RefusalEntry } from "../contract/attempts.ts";
import type { Sql } from "../db/database.ts";
import { diagnoseRefusal } from "./diagnosis/refusal.ts";
import { iso } from "./iso.ts";
import { readAttempts } from "./read-attempts.ts";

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
