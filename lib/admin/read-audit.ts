import { and, arrayContained, desc, eq, gt, gte, inArray, lt, or, sql } from "drizzle-orm";
import type { AuditInput } from "../contract/console.ts";
import type { Sql } from "../db/database.ts";
import { auditLog } from "../db/schema/staff.ts";
import type { AppLimit } from "./staff/access.ts";

export type AuditRow = Awaited<ReturnType<typeof readAudit>>["entries"][number];

const PAGE_SIZE = 50;

type Lookup = { column: (typeof auditLog)["actor" | "target" | "action"]; value: string };

/** The index look-ups that serve the narrowest filter. */
function lookupsOf({ action, person, attempt_id }: AuditInput, targets: string[]): Lookup[] {
  if (attempt_id) return targets.map((value) => ({ column: auditLog.target, value }));
  if (person) return [auditLog.actor, auditLog.target].map((column) => ({ column, value: person }));
  return action ? [{ column: auditLog.action, value: action }] : [];
}

/** Newest first. With `appLimit`, only entries that are about no other app. */
export async function readAudit({ orm }: Sql, appLimit: AppLimit, input: AuditInput) {
  const { action, person, attempt_id: attemptId, from, until, cursor } = input;
  // A search's target is the query that repeats it, such as `address:` and an attempt's ID.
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
          appLimit ? arrayContained(auditLog.apps, appLimit) : undefined,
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
