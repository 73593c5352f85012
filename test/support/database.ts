import { randomBytes } from "node:crypto";
import pg from "pg";
import { afterAll, inject, onTestFinished } from "vitest";
import { startPostgres } from "../../cli/local/postgres.ts";
import { migrate } from "../../lib/db/migrate.ts";
import { administer, urlOfDatabase } from "./administer.ts";

let durable: { server: string; template: string } | undefined;

/** Puts this file's databases on a server of their own which, unlike the run's, has `fsync` on. */
export async function useDurableServer() {
  const { url, stop } = await startPostgres();
  afterAll(() => {
    durable = undefined;
    return stop();
  });
  await administer(url, "create database migrated");
  await migrate(urlOfDatabase(url, "migrated"));
  durable = { server: url, template: "migrated" };
}

/** A database of its own: migrated, unless `empty`. */
export async function createDatabase({ empty = false } = {}) {
  const { server, template } = durable ?? { server: inject("postgresUrl"), template: inject("template") };
  const name = `postproof_test_${randomBytes(6).toString("hex")}`;
  await administer(
    server,
    `create database ${name} template ${empty ? "template1" : template} strategy file_copy`,
  );
  return {
    url: urlOfDatabase(server, name),
    drop: () => administer(server, `drop database ${name} with (force)`),
  };
}

/** A connection beside the product's, to hold a lock with. It ends with the test. */
export async function otherConnection(system) {
  const client = new pg.Client(system.environment.DATABASE_URL);
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

/** Every row of every table of the product, as one text. */
export async function dumpDatabase(url) {
  const tables = await administer(
    url,
    `select query_to_xml(format('select t::text from %I.%I t', schemaname, tablename), false, false, '')::text as rows
     from pg_tables where schemaname like 'postproof%'`,
  );
  return tables.map((table) => table.rows).join("\n");
}
