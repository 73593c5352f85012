import type { Settings } from "../config/settings.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import { type BudgetKind, type Charge, familyOf, limitsOf, nameOfRow, type RateLimited } from "./kinds.ts";
import type { ReadWindow, RowRef } from "./rows.ts";

type Window = Pick<ReadWindow, "seconds" | "used" | "resetsAt" | "wait"> & { kind: BudgetKind };

/** `isStored` is false for a row that does not exist yet. `change` is the sum of all that was added to its windows. */
export type Row = RowRef & { windows: Window[]; isHeld: boolean; isStored: boolean; change: number };

const windowOf = (row: Row | undefined, kind: BudgetKind, seconds: number) =>
  row?.windows.find((window) => window.kind === kind && window.seconds === seconds);

/** Counts calls against the windows that were read, in memory. */
export function countAgainst(settings: Settings, read: ReadWindow[]) {
  const rows = new Map<string, Row>();

  function rowOf({ subject, kind }: Pick<Charge, "subject" | "kind">): Row {
    const name = nameOfRow({ subject, kind });
    const row = rows.get(name) ?? {
      subject,
      family: familyOf(kind),
      windows: [],
      isHeld: true,
      isStored: false,
      change: 0,
    };
    rows.set(name, row);
    return row;
  }

  for (const { subject, family, isHeld, kind, ...window } of read) {
    const row = Object.assign(rowOf({ subject, kind: family }), { isHeld, isStored: true });
    // Two calls of a set may have led to one row.
    if (kind && !windowOf(row, kind, window.seconds)) row.windows.push({ kind, ...window });
  }

  /** The spent window that takes longest to reopen, if any is spent. */
  function refusalOf(charges: Charge[]): RateLimited | undefined {
    let refusal: RateLimited | undefined;
    for (const charge of charges) {
      const row = rows.get(nameOfRow(charge));
      for (const { count, seconds } of row ? limitsOf(settings, charge) : []) {
        const { used = 0, wait = 0 } = windowOf(row, charge.kind, seconds) ?? {};
        if (used >= count && wait > (refusal?.retryAfterSeconds ?? 0)) {
          refusal = { outcome: "rate_limited", budget: charge.kind, retryAfterSeconds: wait };
        }
      }
    }
    return refusal;
  }

  function add(charges: Charge[], amount: number) {
    for (const charge of charges) {
      const row = rowOf(charge);
      for (const { seconds } of limitsOf(settings, charge)) {
        const window = windowOf(row, charge.kind, seconds);
        if (window) window.used = Math.max(0, window.used + amount);
        else
          row.windows.push({
            kind: charge.kind,
            seconds,
            used: Math.max(0, amount),
            resetsAt: null,
            wait: seconds,
          });
        row.change += amount;
      }
    }
  }

  return {
    rows,
    refusalOf,

    /** Charges one call, for all of its budgets or for none. */
    spend(charges: Charge[]): RateLimited | Locked | undefined {
      if (charges.some((charge) => rows.get(nameOfRow(charge))?.isHeld === false)) return LOCKED;
      const refusal = refusalOf(charges);
      if (!refusal) add(charges, 1);
      return refusal;
    },

    /** Undoes charges that were spent a moment ago. */
    handBack: (charges: Charge[]) => add(charges, -1),
  };
}
