import { and, desc, eq, gt, isNull, sql } from "drizzle-orm";
import type { AppScope } from "../base/caller.ts";
import { maskSecrets } from "../base/pasted-secrets.ts";
import { scrub } from "../base/redact.ts";
import type { AuditAction } from "../contract/audit-actions.ts";
import type { Database, Sql } from "../db/database.ts";
import { auditLog } from "../db/schema/staff.ts";
import { tryLock } from "../db/try-lock.ts";

/** A member of staff's address, or this. */
export const COMMAND_LINE = "command line";
/** The actor of a failed sign-in, who may be anybody. */
export const NOT_SIGNED_IN = "not signed in";

type AuditEntry = {
  actor: string;
  action: AuditAction;
  /** An attempt's ID, an API key's name or a member of staff: never the address or `user_id` of one who verifies. */
  target?: string;
  detail?: string;
  /** As typed. It is scrubbed here. */
  reason?: string;
  /** The numbers in `reason` that are known to be no code. */
  ticketNumbers?: string[];
  correlationId?: string;
  /** The apps that it tells about. Without any, only an admin of the whole installation reads it. */
  apps?: AppScope | null;
};

/** Give it the transaction of the change, so that neither commits without the other. */
export async function audit(
  { orm }: Sql,
  { actor, action, target, detail, reason, ticketNumbers, correlationId, apps }: AuditEntry,
) {
  await orm.insert(auditLog).values({
    actor,
    action,
    target,
    detail,
    reason: reason && maskSecrets(scrub(reason), ticketNumbers),
    correlationId,
    apps: apps?.length ? [...apps] : null,
  });
}

const RECENT_ENTRIES = 200;

/** Records the same entry once in five minutes. It is for what repeats, such as the read of a page that refreshes itself. */
export function auditOnce(db: Database, entry: AuditEntry) {
  const name = JSON.stringify(["postproof audit", entry.actor, entry.action, entry.target, entry.detail]);
  return db.ordinaryTransaction(async (tx) => {
    // Whoever holds the lock is recording the very same.
    if (await tryLock(tx, name)) await auditUnlessRecent(tx, entry);
  });
}

async function auditUnlessRecent(db: Sql, entry: AuditEntry) {
  const recent = db.orm
    .select()
    .from(auditLog)
    .where(eq(auditLog.action, entry.action))
    .orderBy(desc(auditLog.id))
    .limit(RECENT_ENTRIES)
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
