import { readDatabaseUrl } from "../lib/base/settings.ts";
import { migrate } from "../lib/migrate.ts";

export async function runMigrate() {
  await migrate(readDatabaseUrl());
  console.log("The database is up to date.");
}
