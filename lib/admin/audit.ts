import { and, desc, eq, gt, isNull, lt, sql } from "drizzle-orm";
import { scrub } from "../base/redact.ts";
import type { AuditAction } from "../contract/audit-actions.ts";
import type { Sql } from "../db/database.ts";
import { auditLog } from "../db/schema/staff.ts";

/** A member of staff's address, or this. */
export const COMMAND_LINE = "command line";

export type AuditEntry = {
  actor: string;
  action: AuditAction;
  /** An attempt's ID, an API key's name or a member of staff: never the address or `user_id` of one who verifies. */
  target?: string;
  detail?: string;
  /** As typed. It is scrubbed here. */
  reason?: string;
  correlationId?: string;
};

/** Give it the transaction of the change, so that neither commits without the other. */
export async function audit(
  { orm }: Sql,
  { actor, action, target, detail, reason, correlationId }: AuditEntry,
) {
  await orm
    .insert(auditLog)
    .values({ actor, action, target, detail, reason: reason && scrub(reason), correlationId });
}

const RECENT_READS = 200;

/** A page that refreshes itself repeats its read, so the same read is recorded once in five minutes. */
export async function auditRead(db: Sql, entry: AuditEntry) {
  const recent = db.orm
    .select()
    .from(auditLog)
    .where(eq(auditLog.action, entry.action))
    .orderBy(desc(auditLog.id))
    .limit(RECENT_READS)
    .as("recent");
  const same = (name: "actor" | "target" | "detail") =>
    entry[name] === undefined ? isNull(recent[name]) : eq(recent[name], entry[name]);
  const repeats = await db.orm
    .select({ id: recent.id })
    .from(recent)
    .where(
      and(same("actor"), same("target"), same("detail"), gt(recent.at, sql`now() - interval '5 minutes'`)),
    );
  if (repeats.length === 0) await audit(db, entry);
}

export type AuditRow = Awaited<ReturnType<typeof readAudit>>["entries"][number];

const PAGE_SIZE = 50;

/** Newest first. */
export async function readAudit({ orm }: Sql, { action, cursor }: { action?: AuditAction; cursor?: string }) {
  const rows = await orm
    .select()
    .from(auditLog)
    .where(and(action && eq(auditLog.action, action), cursor ? lt(auditLog.id, Number(cursor)) : undefined))
    .orderBy(desc(auditLog.id))
    .limit(PAGE_SIZE + 1);
  const entries = rows.slice(0, PAGE_SIZE).map(({ id, at, correlationId, ...entry }) => ({
    id: String(id),
    at: at.toISOString(),
    ...entry,
    correlation_id: correlationId,
  }));
  return { entries, next_cursor: (rows.length > PAGE_SIZE && entries.at(-1)?.id) || null };
}
