import { startPostgres } from "../../cli/local/postgres.ts";

/** One PostgreSQL for the whole run. Tests make databases of their own in it. */
export default async function setup(project) {
  const postgres = process.env.DATABASE_URL ? undefined : await startPostgres();
  project.provide("postgresUrl", postgres?.url ?? process.env.DATABASE_URL);
  return () => postgres?.stop();
}
