import type { Settings } from "../config/settings.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import { columnsOf, int, like, pick, type RowOf } from "../db/fields.ts";
import { budgets } from "../db/schema/budgets.ts";
import { type Charge, limitsOf, type RateLimited } from "./kinds.ts";

export const b = columnsOf(budgets, "b");

/** What names a row of the budgets table. */
export const windowFields = pick(b, "subject", "kind", "windowSeconds");
export type WindowRef = RowOf<typeof windowFields>;

/** The same, from a row that calls them as a recordset does. */
export const windowOf = (row: string) => ({
  subject: like(b.subject, `${row}.subject`),
  kind: like(b.kind, `${row}.kind`),
  windowSeconds: like(b.windowSeconds, `${row}."windowSeconds"`),
});

/** An SQL expression: when such a window ends, if it starts now. */
export const WINDOW_END = `now() + "windowSeconds" * interval '1 second'`;

/** One row of the budgets table, with its limit. */
export type Window = WindowRef & { limit: number };

/** Whoever locks several budget rows does so in this order. */
export const LOCK_ORDER = `subject collate "C", kind, "windowSeconds"`;

/** An SQL condition: the budget row `b` is the window that `row` names. */
export const isWindow = (row: string) =>
  `(b.subject, b.kind, b.window_seconds) = (${row}.subject, ${row}.kind, ${row}."windowSeconds")`;

/** How much of the budget row `b` is used, and in how many seconds it reopens. */
export const useFields = {
  used: b.used,
  wait: int("greatest(1, ceil(extract(epoch from b.resets_at - clock_timestamp())))"),
};
export type Use = RowOf<typeof useFields>;

export const idOf = ({ subject, kind, windowSeconds }: WindowRef) => `${subject} ${kind} ${windowSeconds}`;

export const byWindow = <Row extends WindowRef>(rows: Row[]) => new Map(rows.map((row) => [idOf(row), row]));

export function windowsOf(settings: Settings, charges: Charge[]): Window[] {
  return charges.flatMap((one) =>
    limitsOf(settings, one).map(({ count, seconds }) => ({
      subject: one.subject,
      kind: one.kind,
      windowSeconds: seconds,
      limit: count,
    })),
  );
}

/** The spent window that takes longest to reopen, if any is spent. */
export function longestWait(windows: Window[], uses: Map<string, Use>): RateLimited | undefined {
  let refusal: RateLimited | undefined;
  for (const window of windows) {
    const use = uses.get(idOf(window));
    if (use && use.used >= window.limit && use.wait > (refusal?.retryAfterSeconds ?? 0)) {
      refusal = { outcome: "rate_limited", budget: window.kind, retryAfterSeconds: use.wait };
    }
  }
  return refusal;
}

/** Adds one call to `uses`, in all of its windows or in none. `uses` lacks the rows that someone else holds. */
export function charge(windows: Window[], uses: Map<string, Use>): RateLimited | Locked | undefined {
  const held = windows.flatMap((window) => uses.get(idOf(window)) ?? []);
  if (held.length < windows.length) return LOCKED;
  const refusal = longestWait(windows, uses);
  if (!refusal) for (const use of held) use.used++;
  return refusal;
}
