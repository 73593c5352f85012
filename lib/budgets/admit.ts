import type { Settings } from "../config/settings.ts";
import { createBatcher, LOCKED, type Locked } from "../db/batcher.ts";
import type { Database } from "../db/database.ts";
import { isBudgetRace } from "../db/errors.ts";
import { int, listOf } from "../db/fields.ts";
import { inSet, withCommit } from "../db/set-transaction.ts";
import { recordset, statement } from "../db/statement.ts";
import { countAgainst } from "./count.ts";
import { byRow, type IpCharge, limitsOf, type RateLimited } from "./kinds.ts";
import { gathered, isRow, LOCK_ORDER, OPEN_WINDOWS, readWindow, rowFields } from "./rows.ts";

// Calls without an API key wait for this first, so it takes one round trip, commit included. That leaves no
// time to hand anything back: the statement itself works out how many of a subject's calls fit.

const counting = (onLockedRow: "skip locked" | "") =>
  statement(
    {
      takes: {
        wanted: recordset({ ...rowFields, amount: int(), lengths: listOf(int()), counts: listOf(int()) }),
      },
      gives: readWindow("win", '"isHeld"'),
    },
    // A window of another length belongs to a process with other settings. It counts these calls too, and refuses none.
    ({ wanted }, columns) => `
      with asked as materialized (
        select *, (select true from postproof.budgets b where ${isRow("wanted")}) is null as missing
        from ${wanted} order by ${LOCK_ORDER}
      ), judged as materialized (
        select subject, family, family as kind, missing, missing or b.windows is not null as "isHeld", win.*
        from asked left join lateral (
          select windows from postproof.budgets b
          where not missing and ${isRow("asked")} for no key update ${onLockedRow}) b on true,
        lateral (
          select seconds, max(used) as used, max(resets_at) as resets_at,
            least(amount, min(min(count) - max(used)) over ()) as granted
          from (
            select seconds, used, resets_at, null as count from ${OPEN_WINDOWS} open
            union all
            select seconds, 0, null, count from unnest(lengths, counts) as limits(seconds, count)) known
          group by seconds) win
      ), counted as materialized (
        select subject, family, missing, ${gathered({ used: "used + granted" })}
        from judged where "isHeld" and granted > 0 group by 1, 2, 3
      ), changed as (
        update postproof.budgets b set windows = counted.windows, resets_at = counted.resets_at
        from counted where not missing and ${isRow("counted")}
      ), added as (
        insert into postproof.budgets (subject, family, windows, resets_at)
        select subject, family, windows, resets_at from counted where missing order by ${LOCK_ORDER}
      )
      select ${columns} from judged win where used > 0 or not "isHeld"`,
  );

const COUNT_FREE = counting("skip locked");
const COUNT_IN_TURN = counting("");

/** Gives the function that charges one call to one budget per IP address, in a transaction of its own. */
export function createAdmission({ db, settings }: { db: Database; settings: Settings }) {
  async function count(charges: IpCharge[], waits: boolean): Promise<(RateLimited | Locked | undefined)[]> {
    const wanted = byRow(charges).map(({ subject, family, charges: own }) => {
      const limits = limitsOf(settings, own[0]);
      const [lengths, counts] = [limits.map(({ seconds }) => seconds), limits.map(({ count }) => count)];
      return { subject, family, amount: own.length, lengths, counts };
    });
    try {
      const { rows } = await inSet(db, { waits }, async (tx) =>
        withCommit(tx.run(waits ? COUNT_IN_TURN : COUNT_FREE, { wanted })),
      );
      const { spend } = countAgainst(settings, await rows);
      return charges.map((one) => spend([one]));
    } catch (error) {
      if (isBudgetRace(error)) return charges.map(() => LOCKED);
      throw error;
    }
  }

  const countFree = createBatcher(async (charges: IpCharge[]) =>
    (await count(charges, false)).map((answer) => (answer === LOCKED ? "busy" : answer)),
  );
  // Several processes may serve one IP address. Its calls then take their place in PostgreSQL's queue for the row,
  // so that none of them starves. Calls whose row is free never join these sets.
  const countInTurn = createBatcher((charges: IpCharge[]) => count(charges, true));

  return async (one: IpCharge): Promise<RateLimited | undefined> => {
    const answer = await countFree(one);
    return answer === "busy" ? countInTurn(one) : answer;
  };
}
