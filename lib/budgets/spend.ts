import type { Settings } from "../config/settings.ts";
import type { Database, Transaction } from "../db/database.ts";
import { recordset, statement } from "../db/statement.ts";
import { countAgainst, type Row } from "./count.ts";
import { byRow, type Charge, isShared } from "./kinds.ts";
import { gathered, isRow, LOCK_ORDER, OPEN_WINDOWS, readWindow, rowFields, win } from "./rows.ts";

// A set locks the rows that exist, counts in memory, and writes what has changed. A row that does not exist
// cannot be locked. If two sets both add it, the primary key rolls one back, and the batcher runs that one again.

/**
 * Declares the statement that locks and reads budgets. `subjectOf` is for subjects that only the database knows: it
 * makes an SQL expression for the subject from what a charge names instead.
 */
export const lockingBudgets = (subjectOf: (named: string) => string) =>
  statement(
    { takes: { wanted: recordset(rowFields) }, gives: readWindow("found", "b.windows is not null") },
    // `offset 0` has each subject worked out once.
    ({ wanted }, columns) => `
      select ${columns} from (select ${subjectOf("wanted.subject")} as subject, family from ${wanted} offset 0) named
      cross join lateral (select subject, family from postproof.budgets b where ${isRow("named")} offset 0) found
      left join lateral (
        select windows from postproof.budgets b where ${isRow("found")} for no key update skip locked) b on true
      left join lateral ${OPEN_WINDOWS} win on true`,
  );

const LOCK = lockingBudgets((subject) => subject);

// A conflict locks the row, even where it updates nothing.
const WAIT_FOR_SHARED = statement(
  { takes: { shared: recordset(rowFields) } },
  ({ shared }) => `
    insert into postproof.budgets (subject, family, windows, resets_at)
    select *, '{}', now() from ${shared} order by ${LOCK_ORDER}
    on conflict (subject, family) do update set windows = '{}' where false`,
);

const takes = { counted: recordset({ ...rowFields, ...win }) };

const rowsFrom = (counted: string) =>
  `select subject collate "C", family, ${gathered({ resetsAt: '"resetsAt"' })} from ${counted} group by 1, 2`;

const INSERT = statement(
  { takes },
  ({ counted }) =>
    `insert into postproof.budgets (subject, family, windows, resets_at) ${rowsFrom(counted)} order by ${LOCK_ORDER}`,
);

const UPDATE = statement(
  { takes },
  ({ counted }) => `
    update postproof.budgets b set windows = changed.windows, resets_at = changed.resets_at
    from (${rowsFrom(counted)}) changed where ${isRow("changed")}`,
);

const refsOf = (charges: Charge[]) => byRow(charges).map(({ subject, family }) => ({ subject, family }));

const windowsOf = (rows: Row[]) =>
  rows.flatMap(({ subject, family, windows }) =>
    windows.map(({ kind, seconds, used, resetsAt }) => ({
      subject,
      family,
      kind,
      seconds,
      used,
      resetsAt: resetsAt ?? undefined,
    })),
  );

/**
 * Locks all that a set may need, before it is known which of its calls will go ahead. A row that someone else holds
 * is left out, and its calls are `LOCKED`, unless it is one that many callers share. `save` must follow the last change.
 */
export async function holdBudgets(settings: Settings, tx: Transaction, mayCost: Charge[], lock = LOCK) {
  const shared = refsOf(mayCost.filter(({ kind }) => isShared(kind)));
  if (shared.length > 0) tx.write(WAIT_FOR_SHARED, { shared });
  const read = mayCost.length > 0 ? await tx.run(lock, { wanted: refsOf(mayCost) }) : [];
  const { rows, spend, handBack } = countAgainst(settings, read);

  /** It costs no round trip. */
  function save() {
    // A new row is added even where it was handed back, so that it still meets a rival's.
    const added = [...rows.values()].filter((row) => !row.isStored);
    const changed = [...rows.values()].filter((row) => row.isStored && row.change !== 0);
    if (added.length > 0) tx.write(INSERT, { counted: windowsOf(added) });
    if (changed.length > 0) tx.write(UPDATE, { counted: windowsOf(changed) });
  }
  return { spend, handBack, save };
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
