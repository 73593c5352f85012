import { drizzle, type NodePgDatabase } from "drizzle-orm/node-postgres";
import type pg from "pg";
import type { Sql, Transaction } from "./database.ts";
import { DatabaseUnavailable, READ_ONLY, sqlstateOf } from "./errors.ts";
import { DEADLINE_MS, type Pool, type Run, type Session } from "./pool.ts";
import { type Statement, valuesOf } from "./statement.ts";

// A statement that is alone holds no lock while it waits for one, so it may wait for longer.
const ALONE = {
  // Before our own deadline, so that the connection can be kept.
  statement_timeout: DEADLINE_MS - 500,
  idle_in_transaction_session_timeout: DEADLINE_MS,
  // Only a warning tells that a commit has not reached the synchronous standby.
  client_min_messages: "warning",
  // Compiling takes longer than any of our statements.
  jit: "off",
};

const ORDINARY = { ...ALONE, lock_timeout: "1s" };

// These statements are planned once and run often. Statistics lag behind a burst, so a table that was just empty
// would get a plan that reads all of it for each set. With only index scans and nested loops left, it cannot.
const BY_KEY = {
  ...ORDINARY,
  plan_cache_mode: "force_generic_plan",
  enable_seqscan: "off",
  enable_bitmapscan: "off",
  enable_hashjoin: "off",
  enable_mergejoin: "off",
  // Or the planner would read a table of some thousand rows along an index, to spare itself a look-up for each row of the set.
  cpu_tuple_cost: 1,
  // The planner takes any range for a large one, and starting a parallel scan costs more than these statements.
  max_parallel_workers_per_gather: 0,
};

// A set skips the users and budgets that someone else holds. Any other lock it meets is a surprise, such as a row
// that another session has inserted and not committed. It gives up soon, so that the batcher can set that call apart.
const IN_SET = { ...BY_KEY, lock_timeout: "200ms" };

/** All are LOCAL, so that they hold behind a pooler and never leak into the host app's sessions. */
function configure(settings: Record<string, string | number>) {
  const calls = Object.entries(settings).map(([name, value]) => `set_config('${name}', '${value}', true)`);
  return `select pg_is_in_recovery() or current_setting('default_transaction_read_only')::boolean as "readOnly",
    num_nulls(${calls.join(", ")},
      case current_setting('synchronous_commit') when 'off' then set_config('synchronous_commit', 'on', true) end)`;
}
const CONFIGURE = {
  alone: configure(ALONE),
  ordinary: configure(ORDINARY),
  byKey: configure(BY_KEY),
  inSet: configure(IN_SET),
};
export type Kind = keyof typeof CONFIGURE;

// A plan made for a small table must not outlive the table's growth by long. Only time at work counts, so a plan
// that has become slow ends soon, and a call after a pause need not wait for new ones.
const PLAN_LIFETIME_MS = 2000;

function beginStatement(session: Session, readOnly: boolean): string {
  const begin = `begin isolation level read committed${readOnly ? " read only" : ""}`;
  if (session.isPooled || session.workedMs < PLAN_LIFETIME_MS) return begin;
  session.workedMs = 0;
  return `${begin}; discard plans`;
}

const statementNames = new Map<string, string>();
const nameOf = (text: string) =>
  statementNames.get(text) ?? statementNames.set(text, `postproof_${statementNames.size}`).get(text);

/**
 * The builder's texts have no bound, since a list's length is part of them, so they never go through `runFixed`.
 * It is a class, since a getter in an object literal would take each transaction into V8's old generation.
 */
export class SqlOver implements Sql {
  readonly #run: Run;
  readonly #runFixed: Run;
  #orm: NodePgDatabase | undefined;

  constructor(run: Run, runFixed = run) {
    this.#run = run;
    this.#runFixed = runFixed;
  }

  run: Sql["run"] = async (statement, values) =>
    (await this.#runFixed({ text: statement.text, values: valuesOf(statement, values) })).rows;

  query: Sql["query"] = async (text, values = []) => {
    // A text of several statements, as pg-boss sends some, has a result for each.
    const result: pg.QueryResult | pg.QueryResult[] = await this.#runFixed({ text, values });
    return Array.isArray(result) ? result.flatMap(({ rows }) => rows) : result.rows;
  };

  get orm() {
    const client = { query: (config: pg.QueryConfig, values: unknown[]) => this.#run({ ...config, values }) };
    this.#orm ??= drizzle({ client: client as unknown as pg.Client, casing: "snake_case" });
    return this.#orm;
  }
}

export class StandbyGone extends DatabaseUnavailable {
  constructor() {
    super("the synchronous standby does not confirm commits");
  }
}

const readOnlyServer = () =>
  new DatabaseUnavailable("the server is read-only", {
    sqlstate: READ_ONLY,
    advice: "If it stays so, point DATABASE_URL at the primary server.",
  });

const AFTER_A_FAILURE = "25P02";

export type Work<T> = (tx: Transaction, run: Run) => Promise<T>;

/** Gives the result of `work` and the actions that it left for afterwards, once the commit is durable. */
export const runTransaction = <T>(pool: Pool, kind: Kind, readOnly: boolean, work: Work<T>) =>
  pool.lend(async ({ run, session, allowCancel, discard }) => {
    const actions: (() => void)[] = [];
    const failures: unknown[] = [];
    const noteFailure = (error: unknown) => void failures.push(error);
    let ended = false;
    const runInside: Run = (config) => {
      // A branch that outlives a failed sibling must not write outside the transaction.
      if (ended) throw new Error("a statement came after its transaction ended");
      const result = run(config);
      result.catch(noteFailure);
      return result;
    };
    const runFixed: Run =
      (kind === "byKey" || kind === "inSet") && !session.isPooled
        ? (config) => runInside({ ...config, name: nameOf(config.text) })
        : runInside;
    const tx = Object.assign(new SqlOver(runInside, runFixed), {
      write: (statement: Statement, values: object) =>
        void runFixed({ text: statement.text, values: valuesOf(statement, { ...values }) }),
      afterCommit: (action: () => void) => void actions.push(action),
    });
    try {
      session.leftStandbyBehind = false;
      run({ text: beginStatement(session, readOnly) }).then(allowCancel, noteFailure);
      runFixed({ text: CONFIGURE[kind] }).then(
        ({ rows }) => {
          if (!rows[0].readOnly) return;
          // After a failover, the old primary may go on answering. What it says is out of date, so reads fail too.
          pool.renew();
          noteFailure(readOnlyServer());
        },
        () => {},
      );
      const result = await work(tx, runInside);
      ended = true;
      const { command } = await run({ text: "commit" });
      if (command !== "COMMIT" || failures.length > 0) throw new Error("the transaction was rolled back");
      if (session.leftStandbyBehind) throw new StandbyGone();
      return { result, actions };
    } catch (error) {
      ended = true;
      await run({ text: "rollback" }).catch(discard);
      // Once a statement has failed, the later ones only say so.
      throw failures.find((failure) => sqlstateOf(failure) !== AFTER_A_FAILURE) ?? error;
    }
  });
