import type { RefusalEntry } from "../contract/attempts.ts";
import type { Sql } from "../db/database.ts";
import { diagnoseRefusal } from "./diagnosis/refusal.ts";
import { iso } from "./iso.ts";
import { shortenRequestIds } from "./views.ts";

/** `attempt_id` is the latest mail to the same address, through which its budgets can be reset. */
export type RefusalView = RefusalEntry & { id: number; attempt_id: string | null };

const MAX_SHOWN = 20;

/** The latest refusals that meet a condition on `$1`, newest first. */
export async function readRefusals(sql: Sql, condition: string, value: string): Promise<RefusalView[]> {
  const rows = await sql.query<Omit<RefusalView, "diagnosis">>(
    `select slot as id, ${iso("r.at")} as at, correlation_id, reason, detail, masked_email,
       (select (select a.id from postproof.verification_attempts a where a.verification_id = v.id
                order by a.attempt_number desc limit 1)
        from postproof.verifications v where v.address_key = r.address_key
        order by v.id = r.verification_id desc, v.created_at desc limit 1) as attempt_id
     from (select * from postproof.refusals where ${condition} order by at desc limit ${MAX_SHOWN}) r
     order by r.at desc`,
    [value],
  );
  return rows.map((row) => ({
    ...row,
    correlation_id: shortenRequestIds(row.correlation_id),
    diagnosis: diagnoseRefusal(row),
  }));
}
