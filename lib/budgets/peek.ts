import type { Settings } from "../config/settings.ts";
import type { Sql } from "../db/database.ts";
import { bool, listOf } from "../db/fields.ts";
import { statement } from "../db/statement.ts";
import type { Charge } from "./kinds.ts";
import { b, byWindow, longestWait, useFields, windowFields, windowsOf } from "./windows.ts";

// The time is compared through the column list, so that the index on it cannot lure the planner.
const READ = statement(
  {
    takes: { subjects: listOf(b.subject) },
    gives: { ...windowFields, ...useFields, open: bool("b.resets_at > now()") },
  },
  ({ subjects }, columns) => `select ${columns} from postproof.budgets b where b.subject = any(${subjects})`,
);

/** How many seconds each call would have to wait: 0 where it would pass. Spends nothing. */
export async function peekBudgets(settings: Settings, sql: Sql, calls: Charge[][]): Promise<number[]> {
  const subjects = [...new Set(calls.flat().map((charge) => charge.subject))];
  if (subjects.length === 0) return calls.map(() => 0);
  const rows = await sql.run(READ, { subjects });
  const uses = byWindow(rows.filter((row) => row.open));
  return calls.map((charges) => longestWait(windowsOf(settings, charges), uses)?.retryAfterSeconds ?? 0);
}
