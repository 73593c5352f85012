import { bool, columnsOf, int, like, nullable, pick, type RowOf, timestamp } from "../db/fields.ts";
import { budgets } from "../db/schema/budgets.ts";

export const b = columnsOf(budgets, "b");

/** What names a row of the budgets table. */
export const rowFields = pick(b, "subject", "family");
export type RowRef = RowOf<typeof rowFields>;

/** An SQL condition: the budget row `b` is the one that `named` names. */
export const isRow = (named: string) => `(b.subject, b.family) = (${named}.subject, ${named}.family)`;

/** Whoever locks several budget rows does so in this order. */
export const LOCK_ORDER = `subject collate "C", family`;

/** An SQL table: the windows of the budget row `b` that have not ended. */
export const OPEN_WINDOWS = "(select * from unnest(b.windows) where resets_at > now())";

/** The fields of such a window `win`. */
export const win = {
  kind: like(b.family, "win.kind"),
  seconds: int("win.seconds"),
  used: int("win.used"),
  /** Null for one that begins when it is written. */
  resetsAt: nullable(timestamp("win.resets_at")),
};

/** A window `win` as it was read, with the row that `named` names. A row without any comes once, with no `kind`. */
export const readWindow = (named: string, isHeld: string) => ({
  subject: like(b.subject, `${named}.subject`),
  family: like(b.family, `${named}.family`),
  /** Whether this transaction holds the row's lock. */
  isHeld: bool(isHeld),
  ...win,
  kind: nullable(win.kind),
  /** In how many seconds it ends. */
  wait: int(
    "greatest(1, coalesce(ceil(extract(epoch from win.resets_at - clock_timestamp())), win.seconds))",
  ),
});
export type ReadWindow = RowOf<ReturnType<typeof readWindow>>;

/**
 * SQL aggregates: a row's `windows` and `resets_at`, from its windows as `win` names them. A window that counts nothing
 * has not begun, and the purge removes a row without any.
 */
export function gathered({ used = "used", resetsAt = "resets_at" } = {}) {
  const end = `coalesce(${resetsAt}, now() + seconds * interval '1 second')`;
  const counting = `filter (where ${used} > 0)`;
  return `coalesce(array_agg(row(${end}, kind, seconds, ${used})::postproof.budget_window) ${counting}, '{}') as windows,
    coalesce(max(${end}) ${counting}, now()) as resets_at`;
}
