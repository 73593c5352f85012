import { userKeyOfId } from "../base/ids.ts";
import type { Sql } from "../db/database.ts";

/** The address that the user has proven last, if any. */
export type ProvenAddress = { email: string | null; verifiedAt: Date | null };

export async function readUsers(sql: Sql, externalIds: string[]): Promise<(ProvenAddress | undefined)[]> {
  const keys = externalIds.map(userKeyOfId);
  const rows = await sql.query<ProvenAddress & { key: string }>(
    `select key, verified_email as email, verified_at as "verifiedAt" from postproof.users where key = any($1)`,
    [keys],
  );
  const byKey = new Map(rows.map((row) => [row.key, row]));
  return keys.map((key) => byKey.get(key));
}
