import { and, arrayContained, desc, eq, gt, gte, inArray, isNull, lt, or, sql } from "drizzle-orm";
import type { AppScope } from "../base/caller.ts";
import { maskSecrets } from "../base/pasted-secrets.ts";
import { scrub } from "../base/redact.ts";
import type { AuditAction } from "../contract/audit-actions.ts";
import type { AuditInput } from "../contract/console.ts";
import type { Database, Sql } from "../db/database.ts";
import { auditLog } from "../db/schema/staff.ts";

/** A member of staff's address, or this. */
export const COMMAND_LINE = "command line";
/** The actor of a failed sign-in, who may be anybody. */
export const NOT_SIGNED_IN = "not signed in";

export type AuditEntry = {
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

const RECENT_READS = 200;

/** A page that refreshes itself repeats its read, so the same read is recorded once in five minutes. */
export function auditRead(db: Database, entry: AuditEntry) {
  const name = JSON.stringify(["postproof audit", entry.actor, entry.action, entry.target, entry.detail]);
  return db.ordinaryTransaction(async (tx) => {
    // Whoever holds the lock is recording the very same.
    const { rows } = await tx.orm.execute<{ isOurs: boolean }>(
      sql`select pg_try_advisory_xact_lock(hashtextextended(${name}, 0)) as "isOurs"`,
    );
    if (rows[0]?.isOurs) await auditUnlessRecent(tx, entry);
  });
}

async function auditUnlessRecent(db: Sql, entry: AuditEntry) {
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

type Lookup = { column: (typeof auditLog)["actor" | "target" | "action"]; value: string };

/** The index look-ups that serve the narrowest filter. */
function lookupsOf({ action, person, attempt_id }: AuditInput, targets: string[]): Lookup[] {
  if (attempt_id) return targets.map((value) => ({ column: auditLog.target, value }));
  if (person) return [auditLog.actor, auditLog.target].map((column) => ({ column, value: person }));
  return action ? [{ column: auditLog.action, value: action }] : [];
}

/** Newest first. With `limit`, only entries that tell about no other app. */
export async function readAudit({ orm }: Sql, limit: string[] | null, input: AuditInput) {
  const { action, person, attempt_id: attemptId, from, until, cursor } = input;
  // A search is recorded by the link that repeats it.
  const targets = ["", "address:", "user:", "verification:"].map((kind) => kind + attemptId);
  // Pages go by ID, so each time also bounds the IDs. Their order follows the clock's only nearly, hence the margin.
  const { id, at } = auditLog;
  const margin = (time: string, sign: number) => new Date(Date.parse(time) + sign * 60_000);
  const idBefore = (time: string) =>
    orm
      .select({ id })
      .from(auditLog)
      .where(lt(at, margin(time, -1)))
      .orderBy(desc(at))
      .limit(1);
  const idAfter = (time: string) =>
    orm
      .select({ id })
      .from(auditLog)
      .where(gt(at, margin(time, 1)))
      .orderBy(at)
      .limit(1);
  const newest = (lookup?: Lookup) =>
    orm
      .select()
      .from(auditLog)
      .where(
        and(
          // With `=`, the planner may walk the whole log by ID instead. It keeps to the index for `any` and this order.
          lookup && sql`${lookup.column} = any(array[${lookup.value}])`,
          person ? or(eq(auditLog.actor, person), eq(auditLog.target, person)) : undefined,
          limit ? arrayContained(auditLog.apps, limit) : undefined,
          action && eq(auditLog.action, action),
          attemptId ? inArray(auditLog.target, targets) : undefined,
          from ? and(gte(at, new Date(from)), gt(id, sql`coalesce(${idBefore(from)}, 0)`)) : undefined,
          until
            ? and(
                lt(at, new Date(until)),
                lt(id, sql`coalesce(${idAfter(until)}, ${Number.MAX_SAFE_INTEGER})`),
              )
            : undefined,
          cursor ? lt(auditLog.id, Number(cursor)) : undefined,
        ),
      )
      .orderBy(...(lookup ? [desc(lookup.column)] : []), desc(id))
      .limit(PAGE_SIZE + 1);
  const lookups = lookupsOf(input, targets);
  const found = await Promise.all(lookups.length > 0 ? lookups.map(newest) : [newest()]);
  const rows = [...new Map(found.flat().map((row) => [row.id, row])).values()].sort((x, y) => y.id - x.id);
  const entries = rows.slice(0, PAGE_SIZE).map(({ id, at, correlationId, apps, ...entry }) => ({
    id: String(id),
    at: at.toISOString(),
    ...entry,
    correlation_id: correlationId,
  }));
  return { entries, next_cursor: (rows.length > PAGE_SIZE && entries.at(-1)?.id) || null };
}
