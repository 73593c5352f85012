import type { NodePgDatabase } from "drizzle-orm/node-postgres";
import { describeError } from "../base/redact.ts";
import type { Log } from "../observability/log.ts";
import { DatabaseUnavailable, DENIED } from "./errors.ts";
import { lackOfGrants } from "./grants.ts";
import { openPool, type Run } from "./pool.ts";
import { guardStandby } from "./standby.ts";
import type { RunStatement, Write } from "./statement.ts";
import { type Kind, SqlOver, type Work } from "./transaction.ts";

export type Sql = {
  run: RunStatement;
  /** For the SQL of libraries. Ours is a `statement`, or comes from the builder. */
  query(text: string, values?: unknown[]): Promise<unknown[]>;
  /** The query builder, on the same connection and with the same deadline. Its own `transaction` is not for use. */
  readonly orm: NodePgDatabase;
};

/**
 * Statements that are started together travel together, and run in the order in which they were started.
 * BEGIN leaves with the first, and COMMIT with those that nobody waits for. Any that fails fails the transaction.
 */
export type Transaction = Sql & {
  /** A statement whose result nobody needs. It costs no round trip. */
  write: Write;
  /** If it throws, that is logged: the work has committed all the same. */
  afterCommit(action: () => void): void;
};

export type Database = Sql & {
  /** For work that reaches every row by a key, as the hot path does. See `BY_KEY` in transaction.ts. */
  transaction<T>(work: (tx: Transaction) => Promise<T>, kind?: "byKey" | "inSet"): Promise<T>;
  /** For all other work, such as searches, totals and the console. PostgreSQL plans each statement as it sees fit. */
  ordinaryTransaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T>;
  /** Whether a pooler such as PgBouncer stands between, so that nothing outlasts a transaction. */
  isPooled(): Promise<boolean>;
  close(): Promise<void>;
};

export function openDatabase(url: string, log: Pick<Log, "error"> = console): Database {
  const pool = openPool(url);
  const guarded = guardStandby(pool);

  const logFailedAction = (error: unknown) =>
    log.error({ error: describeError(error) }, "an action after a commit failed");

  async function transaction<T>(kind: Kind, work: Work<T>): Promise<T> {
    try {
      const { result, actions } = await guarded.transaction(kind, work);
      for (const action of actions) Promise.try(action).catch(logFailedAction);
      return result;
    } catch (error) {
      if (!(error instanceof DatabaseUnavailable && error.sqlstate === DENIED)) throw error;
      throw (await guarded.transaction("alone", lackOfGrants)).result ?? error;
    }
  }

  /** A transaction is the only place for a deadline that holds behind a pooler. All of it leaves in one packet. */
  const runAlone: Run = async (config) =>
    (await transaction("alone", async (_, run) => ({ answer: run(config) }))).answer;

  return Object.assign(new SqlOver(runAlone), {
    transaction: <T>(work: (tx: Transaction) => Promise<T>, kind: Kind = "byKey") =>
      transaction(kind, (tx) => work(tx)),
    ordinaryTransaction: <T>(work: (tx: Transaction) => Promise<T>) =>
      transaction("ordinary", (tx) => work(tx)),
    isPooled: () => pool.lend(async ({ session }) => session.isPooled === true),
    close() {
      guarded.stop();
      return pool.close();
    },
  });
}
