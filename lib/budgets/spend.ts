import type { Settings } from "../config/settings.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Database, Transaction } from "../db/database.ts";
import { bool, int, pick } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import { type Charge, isShared, type RateLimited } from "./kinds.ts";
import {
  b,
  idOf,
  isWindow,
  LOCK_ORDER,
  longestWait,
  type Use,
  useFields,
  WINDOW_END,
  type WindowRef,
  windowFields,
  windowOf,
  windowsOf,
} from "./windows.ts";

// A set locks the windows that exist, counts in memory, and writes what has changed. A window that does not exist
// cannot be locked. If two sets both add it, the primary key rolls one back, and the batcher runs that one again.

/**
 * Declares the statement that locks and reads budgets. `subjectOf` is for subjects that only the database knows: it
 * makes an SQL expression for the subject from what a charge names instead.
 */
export const lockingBudgets = (subjectOf: (named: string) => string) =>
  statement(
    {
      takes: { wanted: recordset(pick(b, "subject", "kind")) },
      gives: {
        ...windowOf("found"),
        locked: bool("b.used is not null"),
        used: int("case when b.resets_at > now() then b.used else 0 end"),
        wait: int(`case when b.resets_at > now() then ${useFields.wait.sql} else found."windowSeconds" end`),
      },
    },
    // `offset 0` has each subject worked out once.
    ({ wanted }, columns) => `
      select ${columns} from (select ${subjectOf("wanted.subject")} as subject, kind from ${wanted} offset 0) named
      cross join lateral (
        select subject, kind, window_seconds as "windowSeconds" from postproof.budgets
        where (subject, kind) = (named.subject, named.kind) offset 0) found
      left join lateral (
        select * from postproof.budgets b where ${isWindow("found")} for no key update skip locked) b on true`,
  );

const LOCK = lockingBudgets((subject) => subject);

// A conflict locks the row, even where it updates nothing. The purge removes a window that stays empty.
const WAIT_FOR_SHARED = statement(
  { takes: { shared: recordset(windowFields) } },
  ({ shared }) => `
    insert into postproof.budgets (subject, kind, window_seconds, used, resets_at)
    select *, 0, now() from ${shared} order by ${LOCK_ORDER}
    on conflict (subject, kind, window_seconds) do update set used = 0 where false`,
);

const counted = recordset({ ...windowFields, used: b.used });

// A window that counts nothing has not begun.
const NEW_END = `case when counted.used > 0 then ${WINDOW_END} else now() end`;

const INSERT = statement(
  { takes: { counted } },
  ({ counted }) => `
    insert into postproof.budgets (subject, kind, window_seconds, used, resets_at)
    select *, ${NEW_END} from ${counted} order by ${LOCK_ORDER}`,
);

const UPDATE = statement(
  { takes: { counted } },
  ({ counted }) => `
    update postproof.budgets b
    set used = counted.used, resets_at = case when b.resets_at > now() and b.used > 0 and counted.used > 0 then b.resets_at else ${NEW_END} end
    from ${counted} where ${isWindow("counted")}`,
);

/** `stored` is what its row says, where it has one. */
type Count = WindowRef & Use & { locked: boolean; stored?: number };

/**
 * Locks all that a set may need, before it is known which of its calls will go ahead. A row that someone else holds
 * is left out, and its calls are `LOCKED`, unless it is one that many callers share. `save` must follow the last change.
 */
export async function holdBudgets(settings: Settings, tx: Transaction, mayCost: Charge[], lock = LOCK) {
  const shared = windowsOf(
    settings,
    mayCost.filter(({ kind }) => isShared(kind)),
  );
  if (shared.length > 0) {
    const once = new Map(shared.map(({ limit: _, ...window }) => [idOf(window), window]));
    tx.write(WAIT_FOR_SHARED, { shared: [...once.values()] });
  }
  const wanted = new Map(mayCost.map(({ subject, kind }) => [`${subject} ${kind}`, { subject, kind }]));
  const rows = wanted.size > 0 ? await tx.run(lock, { wanted: [...wanted.values()] }) : [];
  const counts = new Map<string, Count>(rows.map((row) => [idOf(row), { ...row, stored: row.used }]));

  function add(windows: WindowRef[], amount: number) {
    for (const { subject, kind, windowSeconds } of windows) {
      const fresh = { subject, kind, windowSeconds, used: 0, wait: windowSeconds, locked: true };
      const id = idOf(fresh);
      const count = counts.get(id) ?? fresh;
      count.used = Math.max(0, count.used + amount);
      counts.set(id, count);
    }
  }

  return {
    /** Charges one call, for all of its budgets or for none. */
    spend(charges: Charge[]): RateLimited | Locked | undefined {
      const windows = windowsOf(settings, charges);
      if (windows.some((window) => counts.get(idOf(window))?.locked === false)) return LOCKED;
      const refusal = longestWait(windows, counts);
      if (!refusal) add(windows, 1);
      return refusal;
    },

    /** Undoes charges that were spent a moment ago. */
    handBack: (charges: Charge[]) => add(windowsOf(settings, charges), -1),

    /** It costs no round trip. */
    save() {
      const [added, changed]: [Count[], Count[]] = [[], []];
      // A new window is added even where it was handed back, so that it still meets a rival's.
      for (const count of counts.values()) {
        if (count.used !== count.stored) (count.stored === undefined ? added : changed).push(count);
      }
      const rowOf = ({ subject, kind, windowSeconds, used }: Count) => ({
        subject,
        kind,
        windowSeconds,
        used,
      });
      if (added.length > 0) tx.write(INSERT, { counted: added.map(rowOf) });
      if (changed.length > 0) tx.write(UPDATE, { counted: changed.map(rowOf) });
    },
  };
}

type Budgets = Awaited<ReturnType<typeof holdBudgets>>;

/** Changes shared budgets outside a set, in a transaction of its own. */
export const withSharedBudgets = <Result>(
  { db, settings }: { db: Database; settings: Settings },
  charges: Charge[],
  change: (budgets: Budgets) => Result,
) =>
  db.transaction(async (tx) => {
    const budgets = await holdBudgets(settings, tx, charges);
    const result = change(budgets);
    budgets.save();
    return result;
  });
