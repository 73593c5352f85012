import { readDatabaseUrl } from "../lib/config/settings.ts";
import { migrate } from "../lib/db/migrate.ts";

export async function runMigrate() {
  await migrate(readDatabaseUrl(), console.log);
  console.log("The database is up to date.");
}
