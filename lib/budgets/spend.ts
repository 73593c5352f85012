import type { Settings } from "../config/settings.ts";
import type { Transaction } from "../db/database.ts";
import {
  type Charge,
  longestWait,
  type RateLimited,
  USE_COLUMNS,
  type Use,
  type Window,
  windowsOf,
} from "./kinds.ts";

type Amount = Omit<Window, "id" | "limit"> & { amount: number };

const AMOUNTS = "json_to_recordset($1) as w(subject text, kind text, seconds int, amount int)";

/** Sums by window, in the one order in which budget rows are locked. */
function amountsOf(windows: Window[]): Map<string, Amount> {
  const amounts = new Map<string, Amount>();
  for (const { id, subject, kind, seconds } of windows.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
    amounts.set(id, { subject, kind, seconds, amount: (amounts.get(id)?.amount ?? 0) + 1 });
  }
  return amounts;
}

/**
 * Charges each call in turn, for all of its budgets or for none, and says which calls are refused.
 * One statement takes everything that the set asks for; what does not fit is handed back before the commit.
 */
export async function spendBudgets(
  settings: Settings,
  tx: Transaction,
  calls: Charge[][],
): Promise<(RateLimited | undefined)[]> {
  const windowsByCall = calls.map((charges) => windowsOf(settings, charges));
  const asked = amountsOf(windowsByCall.flat());
  if (asked.size === 0) return calls.map(() => undefined);

  const rows = await tx.query<Use & { id: string }>(
    `insert into postproof.budgets as b (subject, kind, window_seconds, used, resets_at)
     select subject, kind, seconds, amount, now() + seconds * interval '1 second' from ${AMOUNTS}
     on conflict (subject, kind, window_seconds) do update set
       used = excluded.used + case when b.resets_at > now() then b.used else 0 end,
       resets_at = case when b.resets_at > now() then b.resets_at else excluded.resets_at end
     returning ${USE_COLUMNS}`,
    [JSON.stringify([...asked.values()])],
  );
  const uses = new Map(
    rows.map(({ id, used, wait }) => [id, { used: used - (asked.get(id)?.amount ?? 0), wait }]),
  );

  const refused: Window[] = [];
  const answers = windowsByCall.map((windows) => {
    const refusal = longestWait(windows, uses);
    if (refusal) refused.push(...windows);
    else for (const { id } of windows) (uses.get(id) as Use).used++;
    return refusal;
  });
  if (refused.length > 0) handBack(tx, refused);
  return answers;
}

/** A window that only refused calls touched is deleted, so that they neither start its clock nor grow the table. */
export function handBack(tx: Transaction, windows: Window[]) {
  tx.write(
    `merge into postproof.budgets b using ${AMOUNTS}
     on b.subject = w.subject and b.kind = w.kind and b.window_seconds = w.seconds
     when matched and b.used = w.amount then delete
     when matched then update set used = b.used - w.amount`,
    [JSON.stringify([...amountsOf(windows).values()])],
  );
}
