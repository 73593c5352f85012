import { readMigrationFiles } from "drizzle-orm/migrator";
import { drizzle } from "drizzle-orm/node-postgres";
import { migrate as applyMigrations } from "drizzle-orm/node-postgres/migrator";
import pg from "pg";
import { OperatorError } from "./base/operator-error.ts";
import { packagePath } from "./base/package-path.ts";
import type { Sql } from "./db/database.ts";
import { redactDatabaseError, sqlstateOf } from "./db/errors.ts";
import { installQueue } from "./queue/queue.ts";

const migrations = { migrationsFolder: packagePath("drizzle"), migrationsSchema: "postproof_migrations" };

/** Brings the database up to date. Safe to run twice, and from several machines at once. */
export async function migrate(databaseUrl: string): Promise<void> {
  const pool = new pg.Pool({ connectionString: databaseUrl, connectionTimeoutMillis: 10_000 });
  pool.on("error", () => {});
  const guard = await pool.connect().catch((error) => {
    throw redactDatabaseError(error);
  });
  try {
    // A transaction's lock, unlike a session's, also holds behind a pooler.
    await guard.query("begin; select pg_advisory_xact_lock(hashtext('postproof migrate'))");
    await applyMigrations(drizzle({ client: pool }), migrations);
    await installQueue(databaseUrl);
  } finally {
    guard.release(true);
    await pool.end();
  }
}

/** Refuses a database that is behind this version. A newer one passes, for rolling deploys. */
export async function requireMigrated(db: Sql): Promise<void> {
  const needed = Math.max(...readMigrationFiles(migrations).map((file) => file.folderMillis));
  const [applied] = await db
    .query<{ latest: string | null }>(
      `select max(created_at) as latest from ${migrations.migrationsSchema}.__drizzle_migrations`,
    )
    .catch((error) => {
      if (sqlstateOf(error) === "42P01") return [];
      throw error;
    });
  if (Number(applied?.latest ?? 0) < needed) {
    throw new OperatorError("The database is not up to date. Run: postproof migrate");
  }
}
