import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { drizzle } from "drizzle-orm/node-postgres";
import { migrate } from "drizzle-orm/node-postgres/migrator";
import { PgBoss } from "pg-boss";
import { migrations } from "../lib/db/require-migrated.ts";
import { SCHEMA } from "../lib/queue/pg-boss-internals.ts";

const RELEASED = 5;

/** Gives an empty database the tables of release 0.1.0, as that release's own `migrate` does. */
export async function migrateAsFirstRelease(url: string) {
  const { migrationsFolder: all, migrationsSchema } = migrations;
  const journal = JSON.parse(readFileSync(join(all, "meta/_journal.json"), "utf8"));
  const entries: { tag: string }[] = journal.entries.slice(0, RELEASED);
  await using cleanUp = new AsyncDisposableStack();
  const migrationsFolder = mkdtempSync(join(tmpdir(), "postproof-migrations-"));
  cleanUp.defer(() => rmSync(migrationsFolder, { recursive: true }));
  mkdirSync(join(migrationsFolder, "meta"));
  writeFileSync(join(migrationsFolder, "meta/_journal.json"), JSON.stringify({ entries }));
  for (const { tag } of entries) copyFileSync(join(all, `${tag}.sql`), join(migrationsFolder, `${tag}.sql`));

  const orm = drizzle(url);
  cleanUp.defer(() => orm.$client.end());
  await migrate(orm, { migrationsFolder, migrationsSchema });
  const boss = new PgBoss({ connectionString: url, schema: SCHEMA, supervise: false, schedule: false });
  cleanUp.defer(() => boss.stop({ graceful: false }));
  await boss.start();
  await boss.createQueue("mail");
}
