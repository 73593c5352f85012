import { randomBytes } from "node:crypto";
import { startPostgres } from "../../cli/local/postgres.ts";
import { migrate } from "../../lib/db/migrate.ts";
import { administer, urlOfDatabase } from "./administer.ts";

/** One PostgreSQL for the whole run, with a migrated template that each test's database is copied from. */
export default async function setup(project) {
  const postgres = process.env.DATABASE_URL ? undefined : await startPostgres();
  const url = postgres?.url ?? process.env.DATABASE_URL;
  // Making and dropping a database would otherwise mostly wait for the disk.
  if (postgres && !project.getProvidedContext().durable) {
    await administer(url, "alter system set fsync = off");
    await administer(url, "select pg_reload_conf()");
  }
  const template = `postproof_template_${randomBytes(4).toString("hex")}`;
  await administer(url, `create database ${template}`);
  await migrate(urlOfDatabase(url, template));
  project.provide("postgresUrl", url);
  project.provide("template", template);
  return () => postgres?.stop() ?? administer(url, `drop database ${template}`);
}
