import { gte } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { bigint, pgSchema } from "drizzle-orm/pg-core";
import { OperatorError } from "../base/operator-error.ts";
import { packagePath } from "../base/package-path.ts";
import { rootCause } from "../base/redact.ts";
import { isQueueInstalled } from "../queue/install.ts";
import type { Sql } from "./database.ts";
import { DatabaseUnavailable, sqlstateOf } from "./errors.ts";
import { lackOfGrants } from "./grants.ts";
import { requireRecentRelease } from "./release.ts";

export const migrations = {
  migrationsFolder: packagePath("drizzle"),
  migrationsSchema: "postproof_migrations",
  migrationsTable: "applied",
};

const applied = pgSchema(migrations.migrationsSchema).table(migrations.migrationsTable, {
  createdAt: bigint({ mode: "number" }),
});

const UNDEFINED_TABLE = "42P01";

/** Whether every migration of this release has run. A later release's pass too, unless they shut this one out. */
export async function isMigrated(db: Sql): Promise<boolean> {
  const needed = Math.max(...readMigrationFiles(migrations).map((file) => file.folderMillis));
  try {
    await requireRecentRelease(db);
    return (await db.orm.$count(applied, gte(applied.createdAt, needed))) > 0 && (await isQueueInstalled(db));
  } catch (error) {
    if (sqlstateOf(error) === UNDEFINED_TABLE) return false;
    throw error;
  }
}

/** An error that says what to change is the operator's to read, with nothing around it. */
export function forOperator(thrown: unknown): unknown {
  const error = rootCause(thrown);
  return error instanceof DatabaseUnavailable && error.advice ? new OperatorError(error.message) : thrown;
}

/** Refuses, in one line that names the fix, a database on which this release and this role cannot run. */
export async function requireMigrated(db: Sql): Promise<void> {
  try {
    if (!(await isMigrated(db)))
      throw new OperatorError("The database is not up to date. Run: postproof migrate");
    const lack = await lackOfGrants(db);
    if (lack) throw lack;
  } catch (error) {
    throw forOperator(error);
  }
}
