import type { SuppressionReason } from "../../contract/states.ts";
import type { Sql } from "../../db/database.ts";

/** None of it is secret. */
export type Suppression = {
  addressKey: string;
  reason: SuppressionReason;
  detail: string | null;
  /** The attempt that caused it, which may have been purged since. */
  attemptId: string;
  createdAt: Date;
  expiresAt: Date;
};

/** The suppressions in force on these addresses. */
export async function readSuppressions(sql: Sql, addressKeys: string[]): Promise<Suppression[]> {
  const rows = await sql.query<Suppression & { inForce: boolean }>(
    `select address_key as "addressKey", reason, detail, attempt_id as "attemptId", created_at as "createdAt",
       expires_at as "expiresAt", expires_at > now() as "inForce"
     from postproof.suppressions where address_key = any($1)`,
    [addressKeys],
  );
  return rows.flatMap(({ inForce, ...suppression }) => (inForce ? [suppression] : []));
}
