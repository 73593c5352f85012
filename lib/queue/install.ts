import type pg from "pg";
import { type ConstructorOptions, PgBoss } from "pg-boss";
import type { Sql } from "../db/database.ts";
import { DROP_UNUSED_INDEXES, SCHEMA, SCHEMA_VERSION } from "./pg-boss-internals.ts";

export const QUEUES = ["mail", "webhook"] as const;

export function createBoss(options: ConstructorOptions) {
  return new PgBoss({
    schema: SCHEMA,
    // No job stays active, fails or completes, so pg-boss has nothing to supervise.
    supervise: false,
    schedule: false,
    registerInstance: false,
    openTelemetry: { enabled: false },
    ...options,
  });
}

export async function installQueue(connection: pg.ClientConfig): Promise<void> {
  const boss = createBoss({ ...(connection as ConstructorOptions), max: 2, migrate: true });
  boss.on("error", () => {});
  try {
    await boss.start();
    await boss.getDb().executeSql(DROP_UNUSED_INDEXES);
    for (const name of QUEUES) await boss.createQueue(name);
  } finally {
    await boss.stop({ graceful: false });
  }
}

export const through = (sql: Pick<Sql, "query">) => ({
  db: { executeSql: async (text: string, values?: unknown[]) => ({ rows: await sql.query(text, values) }) },
});

export async function installedVersion(db: Sql): Promise<number> {
  const boss = createBoss(through(db));
  return ((await boss.isInstalled()) && (await boss.schemaVersion())) || 0;
}

/** Whether `installQueue` of this version, or of a later one, has run to its end. */
export async function isQueueInstalled(db: Sql): Promise<boolean> {
  if ((await installedVersion(db)) < SCHEMA_VERSION) return false;
  return (await createBoss(through(db)).getQueues([...QUEUES])).length === QUEUES.length;
}
