import { drizzle, type NodePgDatabase } from "drizzle-orm/node-postgres";
import pg from "pg";
import { redactDatabaseError, sqlstateOf } from "./errors.ts";
import { type Run as RunStatement, type Statement, valuesOf, type Write } from "./statement.ts";

export type Sql = {
  run: RunStatement;
  query<Row = unknown>(text: string, values?: unknown[]): Promise<Row[]>;
  /** The query builder, on the same connection and with the same deadline. Its own `transaction` is not for use. */
  readonly orm: NodePgDatabase;
};

/** Statements that are started together travel together, and run in the order in which they were started. */
export type Transaction = Sql & {
  /** A statement whose result nobody needs. It costs no round trip, and its failure fails the transaction. */
  write: Write & ((text: string, values?: unknown[]) => void);
  afterCommit(action: () => void): void;
};

export type Database = Sql & {
  transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T>;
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

// All are LOCAL, so that they hold behind a pooler and never leak into the host app's sessions.
// Transactions reach their rows by key. The planner settings keep it so while statistics lag behind a burst.
const LOCAL_SETTINGS = Object.entries({
  lock_timeout: "1s",
  statement_timeout: DEADLINE_MS,
  idle_in_transaction_session_timeout: DEADLINE_MS,
  plan_cache_mode: "force_generic_plan",
  jit: "off",
  enable_seqscan: "off",
  enable_bitmapscan: "off",
  enable_hashjoin: "off",
  enable_mergejoin: "off",
}).map(([name, value]) => `set_config('${name}', '${value}', true)`);
const CONFIGURE = `select num_nulls(${LOCAL_SETTINGS.join(", ")},
  case current_setting('synchronous_commit') when 'off' then set_config('synchronous_commit', 'on', true) end)`;
const BEGIN = "begin isolation level read committed";

const AFTER_A_FAILURE = "25P02";

type Run = (config: pg.QueryConfig) => Promise<pg.QueryResult>;
type Session = { canPrepare: boolean; plannedAt: number };

function sqlOver(run: Run): Sql {
  let orm: NodePgDatabase | undefined;
  const client = { query: (config: pg.QueryConfig, values: unknown[]) => run({ ...config, values }) };
  return {
    run: async (statement, values) =>
      (await run({ text: statement.text, values: valuesOf(statement, values) })).rows,
    query: async (text, values = []) => (await run({ text, values })).rows,
    get orm() {
      orm ??= drizzle({ client: client as unknown as pg.Client, casing: "snake_case" });
      return orm;
    },
  };
}

const rethrowRedacted = (error: unknown): never => {
  throw redactDatabaseError(error);
};

export function openDatabase(url: string): Database {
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
    const socket = client.connection.stream;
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
      canPrepare: rows[0].pid === Reflect.get(client, "processID"),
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

  const transaction: Database["transaction"] = (work) =>
    withClient(async (run, client) => {
      const session = sessions.get(client) ?? (await openSession(run, client));
      const actions: (() => void)[] = [];
      let ended = false;
      const runInside: Run = (config) => {
        // A branch that outlives a failed sibling must not write outside the transaction.
        if (ended) throw new Error("a statement came after its transaction ended");
        return run(session.canPrepare ? { ...config, name: nameOf(config.text) } : config);
      };
      const failures: unknown[] = [];
      const noteFailure = (error: unknown) => void failures.push(error);
      const tx = Object.assign(sqlOver(runInside), {
        write: (what: string | Statement, values?: object) =>
          void runInside(
            typeof what === "string"
              ? { text: what, values: values as unknown[] }
              : { text: what.text, values: valuesOf(what, { ...values }) },
          ).catch(noteFailure),
        afterCommit: (action: () => void) => void actions.push(action),
      });
      try {
        const begun = run({ text: beginStatement(session) });
        tx.write(CONFIGURE);
        const [, result] = await Promise.all([begun, work(tx)]);
        ended = true;
        const { command } = await run({ text: "commit" });
        if (command !== "COMMIT") throw new Error("a failed statement rolled the transaction back");
        for (const action of actions) action();
        return result;
      } catch (error) {
        ended = true;
        await run({ text: "rollback" }).catch(() => client.connection.stream.destroy());
        // Once a statement has failed, the later ones only say so.
        throw failures.find((failure) => sqlstateOf(failure) !== AFTER_A_FAILURE) ?? error;
      }
    });

  const isPooled = () => withClient(async (run, client) => !(await openSession(run, client)).canPrepare);

  return Object.assign(
    sqlOver((config) => withClient((run) => run(config))),
    { transaction, isPooled, close: () => pool.end() },
  );
}
