import { drizzle, type NodePgDatabase } from "drizzle-orm/node-postgres";
import pg from "pg";
import { describeError } from "../base/redact.ts";
import type { Log } from "../observability/log.ts";
import { redactDatabaseError, sqlstateOf } from "./errors.ts";
import { backendKeyOf, socketOf } from "./pg-internals.ts";
import { type Run as RunStatement, type Statement, valuesOf, type Write } from "./statement.ts";

export type Sql = {
  run: RunStatement;
  query<Row = unknown>(text: string, values?: unknown[]): Promise<Row[]>;
  /** The query builder, on the same connection and with the same deadline. Its own `transaction` is not for use. */
  readonly orm: NodePgDatabase;
};

/**
 * Statements that are started together travel together, and run in the order in which they were started.
 * BEGIN leaves with the first, and COMMIT with those that nobody waits for. Any that fails fails the transaction.
 */
export type Transaction = Sql & {
  /** A statement whose result nobody needs. It costs no round trip. */
  write: Write & ((text: string, values?: unknown[]) => void);
  /** If it throws, that is logged: the work has committed all the same. */
  afterCommit(action: () => void): void;
};

export type Database = Sql & {
  /** For work that reaches every row by a key, as the hot path does. See `BY_KEY`. */
  transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T>;
  /** For all other work, such as searches, totals and the console. PostgreSQL plans each statement as it sees fit. */
  ordinaryTransaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T>;
  /** Whether a pooler such as PgBouncer stands between, so that nothing outlasts a transaction. */
  isPooled(): Promise<boolean>;
  close(): Promise<void>;
};

const POOL_SIZE = 10;
const CONNECT_TIMEOUT_MS = 3000;
// Past it the connection is dropped, which is the only way out of a stalled network.
const DEADLINE_MS = 4000;
// A plan made for a small table must not outlive the table's growth by long.
const PLAN_LIFETIME_MS = 2000;

const ORDINARY = {
  lock_timeout: "1s",
  statement_timeout: DEADLINE_MS,
  idle_in_transaction_session_timeout: DEADLINE_MS,
  // Compiling takes longer than any of our statements.
  jit: "off",
};

// These statements are planned once and run often. Statistics lag behind a burst, so a table that was just empty
// would get a plan that reads all of it for each set. With only index scans and nested loops left, it cannot.
const BY_KEY = {
  ...ORDINARY,
  plan_cache_mode: "force_generic_plan",
  enable_seqscan: "off",
  enable_bitmapscan: "off",
  enable_hashjoin: "off",
  enable_mergejoin: "off",
};

/** All are LOCAL, so that they hold behind a pooler and never leak into the host app's sessions. */
function configure(settings: Record<string, string | number>) {
  const calls = Object.entries(settings).map(([name, value]) => `set_config('${name}', '${value}', true)`);
  return `select num_nulls(${calls.join(", ")},
    case current_setting('synchronous_commit') when 'off' then set_config('synchronous_commit', 'on', true) end)`;
}
const CONFIGURE = { ordinary: configure(ORDINARY), byKey: configure(BY_KEY) };
const BEGIN = "begin isolation level read committed";

const AFTER_A_FAILURE = "25P02";

type Run = (config: pg.QueryConfig) => Promise<pg.QueryResult>;
type Session = { canPrepare: boolean; plannedAt: number };

/** The builder's texts have no bound, since a list's length is part of them, so they never go through `runFixed`. */
function sqlOver(run: Run, runFixed = run): Sql {
  let orm: NodePgDatabase | undefined;
  const client = { query: (config: pg.QueryConfig, values: unknown[]) => run({ ...config, values }) };
  return {
    run: async (statement, values) =>
      (await runFixed({ text: statement.text, values: valuesOf(statement, values) })).rows,
    query: async (text, values = []) => (await runFixed({ text, values })).rows,
    get orm() {
      orm ??= drizzle({ client: client as unknown as pg.Client, casing: "snake_case" });
      return orm;
    },
  };
}

const rethrowRedacted = (error: unknown): never => {
  throw redactDatabaseError(error);
};

export function openDatabase(url: string, log: Pick<Log, "error"> = console): Database {
  const pool = new pg.Pool({
    connectionString: url,
    application_name: "postproof",
    max: POOL_SIZE,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idleTimeoutMillis: 60_000,
    keepAlive: true,
    pipeline: true,
  });
  // A broken connection fails the statements on it, and leaves the pool; the events add nothing.
  pool.on("error", () => {});
  pool.on("connect", (client) => client.on("error", () => {}));

  const sessions = new WeakMap<pg.PoolClient, Session>();
  const statementNames = new Map<string, string>();
  const nameOf = (text: string) =>
    statementNames.get(text) ?? statementNames.set(text, `postproof_${statementNames.size}`).get(text);

  async function withClient<T>(work: (run: Run, client: pg.PoolClient) => Promise<T>): Promise<T> {
    const client = await pool.connect().catch(rethrowRedacted);
    const socket = socketOf(client);
    const deadline = setTimeout(() => socket.destroy(), DEADLINE_MS);
    const run: Run = (config) => {
      // Statements that start together leave in one packet: a write to a socket costs more than most statements.
      if (!socket.writableCorked) {
        socket.cork();
        process.nextTick(() => socket.uncork());
      }
      return client.query(config).catch(rethrowRedacted);
    };
    try {
      return await work(run, client);
    } finally {
      clearTimeout(deadline);
      client.release(socket.destroyed);
    }
  }

  /** A pooler answers with a process ID of its own, and would lose a named statement between transactions. */
  async function openSession(run: Run, client: pg.PoolClient): Promise<Session> {
    const { rows } = await run({ text: "select pg_backend_pid() as pid" });
    const session = {
      canPrepare: rows[0].pid === backendKeyOf(client).processId,
      plannedAt: performance.now(),
    };
    sessions.set(client, session);
    return session;
  }

  function beginStatement(session: Session): string {
    if (!session.canPrepare || performance.now() - session.plannedAt < PLAN_LIFETIME_MS) return BEGIN;
    session.plannedAt = performance.now();
    return `${BEGIN}; discard plans`;
  }

  const logFailedAction = (error: unknown) =>
    log.error({ error: describeError(error) }, "an action after a commit failed");

  const transaction = <T>(kind: keyof typeof CONFIGURE, work: (tx: Transaction) => Promise<T>) =>
    withClient(async (run, client) => {
      const session = sessions.get(client) ?? (await openSession(run, client));
      const actions: (() => void)[] = [];
      const failures: unknown[] = [];
      let ended = false;
      const runInside: Run = (config) => {
        // A branch that outlives a failed sibling must not write outside the transaction.
        if (ended) throw new Error("a statement came after its transaction ended");
        const result = run(config);
        result.catch((error) => failures.push(error));
        return result;
      };
      const runFixed: Run =
        kind === "byKey" && session.canPrepare
          ? (config) => runInside({ ...config, name: nameOf(config.text) })
          : runInside;
      const tx = Object.assign(sqlOver(runInside, runFixed), {
        write: (what: string | Statement, values?: object) =>
          void runFixed(
            typeof what === "string"
              ? { text: what, values: values as unknown[] }
              : { text: what.text, values: valuesOf(what, { ...values }) },
          ),
        afterCommit: (action: () => void) => void actions.push(action),
      });
      try {
        runInside({ text: beginStatement(session) });
        tx.write(CONFIGURE[kind]);
        const result = await work(tx);
        ended = true;
        const { command } = await run({ text: "commit" });
        if (command !== "COMMIT" || failures.length > 0) throw new Error("the transaction was rolled back");
        for (const action of actions) Promise.try(action).catch(logFailedAction);
        return result;
      } catch (error) {
        ended = true;
        await run({ text: "rollback" }).catch(() => socketOf(client).destroy());
        // Once a statement has failed, the later ones only say so.
        throw failures.find((failure) => sqlstateOf(failure) !== AFTER_A_FAILURE) ?? error;
      }
    });

  const isPooled = () => withClient(async (run, client) => !(await openSession(run, client)).canPrepare);

  return Object.assign(
    sqlOver((config) => withClient((run) => run(config))),
    {
      transaction: <T>(work: (tx: Transaction) => Promise<T>) => transaction("byKey", work),
      ordinaryTransaction: <T>(work: (tx: Transaction) => Promise<T>) => transaction("ordinary", work),
      isPooled,
      close: () => pool.end(),
    },
  );
}
