import type { Settings } from "../config/settings.ts";
import type { Sql } from "../db/database.ts";
import { type Charge, longestWait, USE_COLUMNS, type Use, windowsOf } from "./kinds.ts";

/** How many seconds each call would have to wait: 0 where it would pass. Spends nothing. */
export async function peekBudgets(settings: Settings, sql: Sql, calls: Charge[][]): Promise<number[]> {
  const subjects = calls.flat().map((charge) => charge.subject);
  if (subjects.length === 0) return calls.map(() => 0);
  // The time is compared through the column list, so that the index on it cannot lure the planner.
  const rows = await sql.query<Use & { id: string; open: boolean }>(
    `select ${USE_COLUMNS}, b.resets_at > now() as open from postproof.budgets b where b.subject = any($1)`,
    [[...new Set(subjects)]],
  );
  const uses = new Map(rows.filter((row) => row.open).map((row) => [row.id, row]));
  return calls.map((charges) => longestWait(windowsOf(settings, charges), uses)?.retryAfterSeconds ?? 0);
}
