import { readMigrationFiles } from "drizzle-orm/migrator";
import { drizzle } from "drizzle-orm/node-postgres";
import { migrate as applyMigrations } from "drizzle-orm/node-postgres/migrator";
import pg from "pg";
import { OperatorError } from "../base/operator-error.ts";
import { packagePath } from "../base/package-path.ts";
import { describeError, rootCause } from "../base/redact.ts";
import { installQueue, isQueueInstalled } from "../queue/queue.ts";
import type { Sql } from "./database.ts";
import { redactDatabaseError, sqlstateOf } from "./errors.ts";

const migrations = { migrationsFolder: packagePath("drizzle"), migrationsSchema: "postproof_migrations" };

const UNDEFINED_TABLE = "42P01";
const INSUFFICIENT_PRIVILEGE = "42501";
const NEEDS_OWNER =
  "Use one role in DATABASE_URL for every command, and give it: GRANT CREATE ON DATABASE name TO role;";

// A transaction's lock, unlike a session's, also holds behind a pooler. It must outlast the time-outs of a shared
// database, and hold no snapshot, for which an index that is being built would wait.
const TAKE_TURN = `begin isolation level read committed;
  set local lock_timeout = 0; set local statement_timeout = 0; set local idle_in_transaction_session_timeout = 0;
  select pg_advisory_xact_lock(hashtext('postproof migrate'))`;

/** Brings the database up to date. Safe to run twice, and from several machines at once. */
export async function migrate(databaseUrl: string): Promise<void> {
  const pool = new pg.Pool({ connectionString: databaseUrl, connectionTimeoutMillis: 10_000 });
  pool.on("error", () => {});
  const guard = await pool.connect().catch((error) => {
    throw redactDatabaseError(error);
  });
  // If it breaks, a later statement says so.
  guard.on("error", () => {});
  try {
    await guard.query(TAKE_TURN);
    await applyMigrations(drizzle({ client: pool }), migrations);
    await installQueue(databaseUrl);
  } catch (error) {
    const isDenied = (rootCause(error) as { code?: string }).code === INSUFFICIENT_PRIVILEGE;
    const advice = isDenied ? `\n${NEEDS_OWNER}` : "";
    throw new OperatorError(`The migration failed: ${describeError(error).message}.${advice}`);
  } finally {
    guard.release(true);
    await pool.end();
  }
}

async function hasOurTables(db: Sql): Promise<boolean> {
  const needed = Math.max(...readMigrationFiles(migrations).map((file) => file.folderMillis));
  const applied = await db.query(
    `select from ${migrations.migrationsSchema}.__drizzle_migrations where created_at >= $1`,
    [needed],
  );
  return applied.length > 0;
}

/** Refuses a database that is behind this version. A newer one passes, for rolling deploys. */
export async function requireMigrated(db: Sql): Promise<void> {
  try {
    if ((await hasOurTables(db)) && (await isQueueInstalled(db))) return;
  } catch (error) {
    if (sqlstateOf(error) === INSUFFICIENT_PRIVILEGE) {
      throw new OperatorError(`The database denies access to Postproof's tables.\n${NEEDS_OWNER}`);
    }
    if (sqlstateOf(error) !== UNDEFINED_TABLE) throw error;
  }
  throw new OperatorError("The database is not up to date. Run: postproof migrate");
}
