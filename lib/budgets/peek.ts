import type { Settings } from "../config/settings.ts";
import type { Sql } from "../db/database.ts";
import { listOf } from "../db/fields.ts";
import { statement } from "../db/statement.ts";
import { countAgainst } from "./count.ts";
import type { Charge } from "./kinds.ts";
import { b, OPEN_WINDOWS, readWindow } from "./rows.ts";

const READ = statement(
  { takes: { subjects: listOf(b.subject) }, gives: readWindow("b", "false") },
  ({ subjects }, columns) =>
    `select ${columns} from postproof.budgets b, lateral ${OPEN_WINDOWS} win where b.subject = any(${subjects})`,
);

/** How many seconds each call would have to wait: 0 where it would pass. Spends nothing. */
export async function peekBudgets(settings: Settings, sql: Sql, calls: Charge[][]): Promise<number[]> {
  const subjects = [...new Set(calls.flat().map((charge) => charge.subject))];
  if (subjects.length === 0) return calls.map(() => 0);
  const { refusalOf } = countAgainst(settings, await sql.run(READ, { subjects }));
  return calls.map((charges) => refusalOf(charges)?.retryAfterSeconds ?? 0);
}
