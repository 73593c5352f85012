import { readDatabaseUrl } from "../lib/config/settings.ts";
import { type Database, openDatabase } from "../lib/db/database.ts";
import { requireMigrated } from "../lib/db/require-migrated.ts";

/** For commands that need the database and no other setting. */
export async function withDatabase<T>(work: (db: Database) => Promise<T>): Promise<T> {
  const db = openDatabase(readDatabaseUrl());
  try {
    await requireMigrated(db);
    return await work(db);
  } finally {
    await db.close();
  }
}
