import { maskAddress } from "../base/address.ts";
import type { AttemptEntry } from "../contract/attempts.ts";
import type { Sql } from "../db/database.ts";
import { CIRCUMSTANCES, type Circumstances } from "./diagnosis/circumstances.ts";
import { diagnose } from "./diagnosis/diagnose.ts";
import { iso } from "./iso.ts";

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
