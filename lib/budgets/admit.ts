import type { Settings } from "../config/settings.ts";
import { createBatcher, LOCKED, type Locked } from "../db/batcher.ts";
import type { Database } from "../db/database.ts";
import { int, like } from "../db/fields.ts";
import { inSet, withCommit } from "../db/set-transaction.ts";
import { recordset, statement } from "../db/statement.ts";
import type { Charge, RateLimited } from "./kinds.ts";
import { b, byWindow, charge, isWindow, LOCK_ORDER, useFields, windowFields, windowsOf } from "./windows.ts";

// Every call without an API key pays for this first, so it takes one round trip, commit included. That leaves no
// time to hand anything back: the statement itself works out how many of a subject's calls fit.

const takes = { wanted: recordset({ ...windowFields, limit: int() }) };

const ADD_MISSING_ROWS = statement(
  { takes },
  ({ wanted }) => `
    insert into postproof.budgets (subject, kind, window_seconds, used, resets_at)
    select subject, kind, "windowSeconds", 0, 'epoch' from ${wanted}
    where (select true from postproof.budgets b where ${isWindow("wanted")}) is null
    order by ${LOCK_ORDER} on conflict do nothing`,
);

const counting = (onLockedRow: "skip locked" | "") =>
  statement(
    {
      takes,
      gives: {
        subject: like(b.subject, "subject"),
        kind: like(b.kind, "kind"),
        windowSeconds: like(b.windowSeconds, '"windowSeconds"'),
        used: int("used"),
        wait: int("wait"),
      },
    },
    ({ wanted }, columns) => `
      with asked as materialized (
        select subject, kind, "windowSeconds", "limit", count(*) as amount from ${wanted}
        group by 1, 2, 3, 4 order by ${LOCK_ORDER}
      ), judged as materialized (
        select *, bool_and(used is not null) over budget as held, least(amount, min("limit" - used) over budget) as granted
        from asked left join lateral (
          select case when b.resets_at > now() then b.used else 0 end as used,
            case when b.resets_at > now() then ${useFields.wait.sql} else b.window_seconds end as wait
          from postproof.budgets b where ${isWindow("asked")} for no key update ${onLockedRow}
        ) locked on true
        window budget as (partition by subject, kind)
      ), counted as (
        update postproof.budgets b set used = judged.used + granted,
          resets_at = case when b.resets_at > now() then b.resets_at else now() + b.window_seconds * interval '1 second' end
        from judged where ${isWindow("judged")} and held and granted > 0
      )
      select ${columns} from judged where held`,
  );

const COUNT_FREE = counting("skip locked");
const COUNT_IN_TURN = counting("");

/** Gives the function that charges one call to one budget, in a transaction of its own. */
export function createAdmission({ db, settings }: { db: Database; settings: Settings }) {
  async function count(charges: Charge[], waits: boolean): Promise<(RateLimited | Locked | undefined)[]> {
    const windowsByCall = charges.map((one) => windowsOf(settings, [one]));
    const wanted = windowsByCall.flat();
    const { rows } = await inSet(db, { waits }, async (tx) => {
      tx.write(ADD_MISSING_ROWS, { wanted });
      return withCommit(tx.run(waits ? COUNT_IN_TURN : COUNT_FREE, { wanted }));
    });
    const uses = byWindow(await rows);
    return windowsByCall.map((windows) => charge(windows, uses));
  }

  const countFree = createBatcher(async (charges: Charge[]) =>
    (await count(charges, false)).map((answer) => (answer === LOCKED ? "busy" : answer)),
  );
  // Several processes may serve one IP address. Its calls then take their place in PostgreSQL's queue for the row,
  // so that none of them starves. Calls whose row is free never join these sets.
  const countInTurn = createBatcher((charges: Charge[]) => count(charges, true));

  return async (one: Charge): Promise<RateLimited | undefined> => {
    const answer = await countFree(one);
    return answer === "busy" ? countInTurn(one) : answer;
  };
}
