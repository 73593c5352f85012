import { a } from "../db/aliases.ts";
import type { Sql } from "../db/database.ts";
import { like } from "../db/fields.ts";
import { statement } from "../db/statement.ts";

const newestAttempt = like(
  a.id,
  `select a.id from postproof.verification_attempts a where a.verification_id = v.id
   order by a.status = 'confirmed' desc, a.attempt_number desc limit 1`,
);

const LEADING = statement(
  { takes: { verificationId: a.verificationId }, gives: { id: newestAttempt } },
  ({ verificationId }, columns) => `
    select ${columns} from postproof.verifications own, lateral (
      select * from postproof.verifications where user_id = own.user_id offset 0) v
    where own.id = ${verificationId} and v.address_key = own.address_key
      and v.purpose = own.purpose and v.action is not distinct from own.action and (v.id = own.id or (own.state <> 'verified'
      and (v.state = 'verified' and v.closed_at > own.created_at or v.state = 'open' and v.created_at > own.created_at)))
    order by v.id = own.id, v.created_at desc limit 1`,
);

/**
 * The attempt that tells how things stand now for the person behind a verification: its newest, unless they have
 * since asked for the very same again, or proven it by another request.
 */
export async function findLeadingAttempt(sql: Sql, verificationId: string) {
  const [found] = await sql.run(LEADING, { verificationId });
  return found?.id;
}
