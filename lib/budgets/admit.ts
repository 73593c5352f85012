import type { Settings } from "../config/settings.ts";
import { createBatcher, LOCKED, type Locked } from "../db/batcher.ts";
import type { Database } from "../db/database.ts";
import { sqlstateOf } from "../db/errors.ts";
import { int } from "../db/fields.ts";
import { inSet, withCommit } from "../db/set-transaction.ts";
import { recordset, statement } from "../db/statement.ts";
import type { Charge, RateLimited } from "./kinds.ts";
import {
  byWindow,
  charge,
  isWindow,
  LOCK_ORDER,
  useFields,
  WINDOW_END,
  windowFields,
  windowOf,
  windowsOf,
} from "./windows.ts";

// Every call without an API key pays for this first, so it takes one round trip, commit included. That leaves no
// time to hand anything back: the statement itself works out how many of a subject's calls fit.

const counting = (onLockedRow: "skip locked" | "") =>
  statement(
    {
      takes: { wanted: recordset({ ...windowFields, limit: int() }) },
      gives: { ...windowOf("judged"), used: int("used"), wait: int("wait") },
    },
    ({ wanted }, columns) => `
      with asked as materialized (
        select *, (select true from postproof.budgets b where ${isWindow("summed")}) is null as missing
        from (select subject, kind, "windowSeconds", "limit", count(*) as amount from ${wanted} group by 1, 2, 3, 4) summed
        order by ${LOCK_ORDER}
      ), judged as materialized (
        select subject, kind, "windowSeconds", missing,
          coalesce(used, 0) as used, coalesce(wait, "windowSeconds") as wait,
          bool_and(missing or locked is true) over budget as held,
          least(amount, min("limit" - coalesce(used, 0)) over budget) as granted
        from asked left join lateral (
          select true as locked, case when b.resets_at > now() then b.used end as used,
            case when b.resets_at > now() then ${useFields.wait.sql} end as wait
          from postproof.budgets b where not missing and ${isWindow("asked")} for no key update ${onLockedRow}
        ) found on true
        window budget as (partition by subject, kind)
      ), counted as (
        update postproof.budgets b set used = judged.used + granted,
          resets_at = case when b.resets_at > now() then b.resets_at else ${WINDOW_END} end
        from judged where held and granted > 0 and not missing and ${isWindow("judged")}
      ), added as (
        insert into postproof.budgets (subject, kind, window_seconds, used, resets_at)
        select subject, kind, "windowSeconds", granted, ${WINDOW_END} from judged
        where held and granted > 0 and missing order by ${LOCK_ORDER}
      )
      select ${columns} from judged where held`,
  );

const COUNT_FREE = counting("skip locked");
const COUNT_IN_TURN = counting("");

const UNIQUE_VIOLATION = "23505";

/** Gives the function that charges one call to one budget, in a transaction of its own. */
export function createAdmission({ db, settings }: { db: Database; settings: Settings }) {
  async function count(charges: Charge[], waits: boolean): Promise<(RateLimited | Locked | undefined)[]> {
    const windowsByCall = charges.map((one) => windowsOf(settings, [one]));
    const wanted = windowsByCall.flat();
    try {
      const { rows } = await inSet(db, { waits }, async (tx) =>
        withCommit(tx.run(waits ? COUNT_IN_TURN : COUNT_FREE, { wanted })),
      );
      const uses = byWindow(await rows);
      return windowsByCall.map((windows) => charge(windows, uses));
    } catch (error) {
      // Another set added one of these rows first. The next try finds it.
      if (sqlstateOf(error) === UNIQUE_VIOLATION) return charges.map(() => LOCKED);
      throw error;
    }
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
