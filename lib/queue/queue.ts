import { type ConstructorOptions, type JobInsert, PgBoss } from "pg-boss";
import bossManifest from "pg-boss/package.json" with { type: "json" };
import { describeError } from "../base/redact.ts";
import type { Sql, Transaction } from "../db/database.ts";
import { redactDatabaseError } from "../db/errors.ts";
import type { Log } from "../observability/log.ts";
import type { Stoppable } from "./repeat.ts";

const QUEUES = ["mail"] as const;
export type QueueName = (typeof QUEUES)[number];

const SCHEMA = "postproof_queue";
const CHANNEL = "postproof_queue";

/**
 * pg-boss, always inside the caller's transaction. A job is taken in the transaction that leases its outbox row,
 * and a retry is added in the one that ends the lease, so an unfinished row has a job or a lease at every moment.
 */
export type Queue = {
  add(tx: Transaction, name: QueueName, jobs: JobInsert[]): Promise<void>;
  /** Removes and returns due jobs, highest priority first, then oldest first. */
  take<Data>(
    tx: Transaction,
    name: QueueName,
    options: { batchSize: number; minPriority?: number; maxPriority?: number },
  ): Promise<{ id: string; data: Data }[]>;
  remove(tx: Transaction, name: QueueName, ids: string[]): Promise<void>;
  /** Those of `ids` that have no job waiting. */
  missing(tx: Transaction, name: QueueName, ids: string[]): Promise<string[]>;
  /** Calls `wake` when a due job is committed. Behind a pooler it never does, so workers also poll. */
  listen(name: QueueName, wake: () => void): Promise<Stoppable>;
  close(): Promise<void>;
};

function createBoss(databaseUrl: string, options: ConstructorOptions) {
  return new PgBoss({
    connectionString: databaseUrl,
    application_name: "postproof",
    schema: SCHEMA,
    max: 2,
    // No job stays active, fails or completes, so pg-boss has nothing to supervise.
    supervise: false,
    schedule: false,
    registerInstance: false,
    openTelemetry: { enabled: false },
    ...options,
  });
}

export async function installQueue(databaseUrl: string): Promise<void> {
  const boss = createBoss(databaseUrl, { migrate: true });
  boss.on("error", () => {});
  try {
    await boss.start();
    for (const name of QUEUES) await boss.createQueue(name);
  } finally {
    await boss.stop({ graceful: false });
  }
}

/** Whether `installQueue` of this version, or of a later one, has run to its end. */
export async function isQueueInstalled(db: Sql): Promise<boolean> {
  const rows = await db.query(
    `select from ${SCHEMA}.version where version >= $1 and $2::text[] <@ array(select name from ${SCHEMA}.queue)`,
    [bossManifest.pgboss.schema, QUEUES],
  );
  return rows.length > 0;
}

const inside = (tx: Transaction) => ({
  db: { executeSql: async (text: string, values?: unknown[]) => ({ rows: await tx.query(text, values) }) },
});

/** pg-boss reads only a count of rows from these statements, so it is not kept waiting for one. */
const writingInside = (tx: Transaction) => ({
  db: {
    async executeSql(text: string, values?: unknown[]) {
      tx.write(text, values);
      return { rows: [{}] };
    },
  },
});

/** Only for a database where `isQueueInstalled` holds. */
export async function openQueue(
  databaseUrl: string,
  log: Log,
  { pooled }: { pooled: boolean },
): Promise<Queue> {
  // With `migrate` off, pg-boss refuses a newer schema too, which would end a rolling deploy. With it on, it leaves
  // such a schema alone, and finishes in the background any index that its last migration began.
  const boss = createBoss(databaseUrl, { migrate: true });
  boss.on("error", (error) => log.warn({ error: describeError(error) }, "queue connection failed"));
  const close = () => boss.stop({ graceful: false });
  await boss.start().catch(async (error) => {
    await close();
    throw redactDatabaseError(error);
  });

  const remove: Queue["remove"] = async (tx, name, ids) => {
    if (ids.length > 0) await boss.deleteJob(name, ids, writingInside(tx));
  };

  return {
    close,
    remove,

    async add(tx, name, jobs) {
      if (jobs.length === 0) return;
      await boss.insert(name, jobs, writingInside(tx));
      if (jobs.some((job) => !job.startAfter)) tx.write("select pg_notify($1, $2)", [CHANNEL, name]);
    },

    async take<Data>(...[tx, name, options]: Parameters<Queue["take"]>) {
      const jobs = await boss.fetch<Data>(name, { ...options, ...inside(tx) });
      await remove(
        tx,
        name,
        jobs.map((job) => job.id),
      );
      return jobs;
    },

    async missing(tx, name, ids) {
      const rows = await tx.query<{ id: string }>(
        `select wanted.id from unnest($2::uuid[]) as wanted(id)
         where (select j.state < 'active' from ${SCHEMA}.job j where j.name = $1 and j.id = wanted.id) is not true`,
        [name, ids],
      );
      return rows.map((row) => row.id);
    },

    async listen(name, wake) {
      // A LISTEN would stay behind on the pooler's connection, and reach whoever borrows that next.
      const listener = pooled
        ? undefined
        : await boss.getDb().listen?.(CHANNEL, (payload) => payload === name && wake(), wake);
      return { stop: async () => listener?.close() };
    },
  };
}
