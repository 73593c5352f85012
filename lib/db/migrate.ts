import { drizzle } from "drizzle-orm/node-postgres";
import { migrate as applyMigrations } from "drizzle-orm/node-postgres/migrator";
import type pg from "pg";
import { isOperatorError, OperatorError } from "../base/operator-error.ts";
import { describeError, rootCause } from "../base/redact.ts";
import { installQueue } from "../queue/install.ts";
import { Client } from "./client.ts";
import { connectionConfig } from "./connection-config.ts";
import { openDatabase } from "./database.ts";
import { DatabaseUnavailable, DENIED, isContention, redactDatabaseError } from "./errors.ts";
import { waitForLockHolders } from "./lock-holders.ts";
import { showProgress } from "./migration-progress.ts";
import { forOperator, isMigrated, migrations } from "./require-migrated.ts";

const NEEDS_OWNER =
  "Migrate as the role that owns Postproof's schemas, and give it: GRANT CREATE ON DATABASE name TO role;";

// A transaction's lock, unlike a session's, also holds behind a pooler. It must outlast the time-outs of a shared
// database, and hold no snapshot, for which an index that is being built would wait.
const TAKE_TURN = `begin isolation level read committed;
  set local lock_timeout = 0; set local statement_timeout = 0; set local idle_in_transaction_session_timeout = 0;
  select pg_advisory_xact_lock(hashtext('postproof migrate'))`;

// Calls queue behind a migration that waits for a lock, so it gives way long before they would fail.
// drizzle's own BEGIN joins this transaction, and its COMMIT ends it.
const BEGIN =
  "begin isolation level read committed; set local lock_timeout = '100ms'; set local statement_timeout = 0";

// Release 0.1.0 starts on any database whose journal it finds under drizzle's usual name, however new that is.
const HIDE_JOURNAL = `do $$ begin
  if to_regclass('${migrations.migrationsSchema}.${migrations.migrationsTable}') is null then
    alter table if exists ${migrations.migrationsSchema}.__drizzle_migrations rename to ${migrations.migrationsTable};
  end if; end $$`;

/** False if a lock was not to be had, and nothing has changed. */
async function tryMigrations(client: pg.Client, say: (line: string) => void): Promise<boolean> {
  using logger = showProgress(say);
  await client.query(BEGIN);
  try {
    await client.query(HIDE_JOURNAL);
    await applyMigrations(drizzle({ client, logger }), migrations);
    return true;
  } catch (error) {
    if (!isContention(redactDatabaseError(rootCause(error)))) throw error;
    await client.query("rollback");
    return false;
  }
}

function explain(thrown: unknown): unknown {
  const error = rootCause(thrown);
  const { code, sqlstate } = error as { code?: string; sqlstate?: string };
  if (isOperatorError(error)) return error;
  if ((code ?? sqlstate) === DENIED)
    return new OperatorError(`The migration failed: permission denied.\n${NEEDS_OWNER}`);
  if (error instanceof DatabaseUnavailable) return forOperator(error);
  return new OperatorError(`The migration failed: ${describeError(error).message}.`);
}

/** Brings the database up to date. Safe to run twice, from several machines at once, and during a backup. */
export async function migrate(databaseUrl: string, say: (line: string) => void = () => {}): Promise<void> {
  await using opened = new AsyncDisposableStack();
  const config = { ...connectionConfig(databaseUrl), connectionTimeoutMillis: 10_000 };
  async function connect() {
    const client = opened.adopt(new Client(config), (client) => client.end());
    // If it breaks, a later statement says so.
    client.on("error", () => {});
    return client.connect().catch((error) => Promise.reject(forOperator(redactDatabaseError(error))));
  }

  try {
    await (await connect()).query(TAKE_TURN);
    const db = opened.adopt(openDatabase(databaseUrl), (db) => db.close());
    if (await isMigrated(db)) return;
    const client = await connect();
    do await waitForLockHolders(db, say);
    while (!(await tryMigrations(client, say)));
    await installQueue(config);
  } catch (error) {
    throw explain(error);
  }
}
