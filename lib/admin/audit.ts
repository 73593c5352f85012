import { scrub } from "../base/redact.ts";
import type { AuditAction } from "../contract/audit-actions.ts";
import type { Sql } from "../db/database.ts";

/** A member of staff's address, or this. */
export const COMMAND_LINE = "command line";

export type AuditEntry = {
  actor: string;
  action: AuditAction;
  /** An attempt's ID, a key's name or a member of staff: never the address or `user_id` of one who verifies. */
  target?: string;
  detail?: string;
  /** As typed. It is scrubbed here. */
  reason?: string;
  correlationId?: string;
};

const INSERT = `insert into postproof.audit_log (actor, action, target, detail, reason, correlation_id)
  select $1::text, $2::text, $3::text, $4::text, $5::text, $6::text`;

const valuesOf = ({ actor, action, target, detail, reason, correlationId }: AuditEntry) => [
  actor,
  action,
  target,
  detail,
  reason && scrub(reason),
  correlationId,
];

/** Give it the transaction of the change, so that neither commits without the other. */
export async function audit(sql: Sql, entry: AuditEntry) {
  await sql.query(INSERT, valuesOf(entry));
}

/** A page that refreshes itself repeats its read, so the same read is recorded once in five minutes. */
export async function auditRead(sql: Sql, entry: AuditEntry) {
  await sql.query(
    `${INSERT} where not exists (
       select from (select * from postproof.audit_log where action = $2 order by id desc limit 200) recent
       where actor = $1 and target is not distinct from $3 and detail is not distinct from $4
         and at > now() - interval '5 minutes')`,
    valuesOf(entry),
  );
}

export type AuditRow = Record<"id" | "at" | "actor" | "action", string> &
  Record<"target" | "detail" | "reason" | "correlation_id", string | null>;

const PAGE_SIZE = 50;

/** Newest first. */
export async function readAudit(sql: Sql, { action, cursor }: { action?: AuditAction; cursor?: string }) {
  const rows = await sql.query<AuditRow>(
    `select id, to_json(at) as at, actor, action, target, detail, reason, correlation_id from postproof.audit_log
     where ($1::text is null or action = $1) and ($2::bigint is null or id < $2)
     order by id desc limit ${PAGE_SIZE + 1}`,
    [action, cursor],
  );
  const entries = rows.slice(0, PAGE_SIZE);
  return { entries, next_cursor: (rows.length > PAGE_SIZE && entries.at(-1)?.id) || null };
}
