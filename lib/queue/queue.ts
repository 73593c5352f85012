import { DEFAULT_APP } from "../base/caller.ts";
import { describeError } from "../base/redact.ts";
import type { Stoppable } from "../base/repeat.ts";
import type { Settings } from "../config/settings.ts";
import type { Database, Transaction } from "../db/database.ts";
import { text } from "../db/fields.ts";
import { withCommit } from "../db/set-transaction.ts";
import { statement } from "../db/statement.ts";
import type { Log } from "../observability/log.ts";
import { createBoss, installedVersion, QUEUES, through } from "./install.ts";
import { deleteJobs, insertJobs } from "./job-table.ts";
import { listenOn } from "./listen.ts";
import { idsWithoutJob, queuesWithDueJobs, SCHEMA_VERSION, withoutJoin } from "./pg-boss-internals.ts";

export type QueueName = (typeof QUEUES)[number];

/** Each app has queues of its own in pg-boss, so that taking its jobs never reads another's. */
const queueOf = (name: QueueName, app: string) => (app === DEFAULT_APP ? name : `${name}/${app}`);

export type JobRef = { id: string; app: string };
export type Job = JobRef & {
  data?: { attempt_id: string };
  priority?: number;
  groupId?: string;
  delaySeconds?: number;
};

const idsOf = (jobs: { id: string }[]) => jobs.map((job) => job.id);

function remove(tx: Transaction, name: QueueName, jobs: JobRef[]) {
  if (jobs.length > 0)
    deleteJobs(
      tx,
      jobs.map(({ id, app }) => ({ id, queue: queueOf(name, app) })),
    );
}

const CHANNEL = "postproof_queue";
// Commits that notify take one lock in turn, so on a slow disk they need longer than a set waits for a lock.
const NOTIFY = statement(
  { takes: { name: text() } },
  ({ name }) => `select from pg_notify('${CHANNEL}', ${name}), set_config('lock_timeout', '1s', true)`,
);

/**
 * pg-boss, always inside the caller's transaction. A job is taken in the transaction that leases its outbox row,
 * and a retry is added in the one that ends the lease, so an unfinished row has a job or a lease at every moment.
 */
export type Queue = {
  /** Costs no round trip: it resolves once its statement is on its way. */
  add(tx: Transaction, name: QueueName, jobs: Job[]): Promise<void>;
  /** Removes and returns due jobs, highest priority first, then oldest first. */
  take<Data>(
    tx: Transaction,
    name: QueueName,
    app: string,
    options: { batchSize: number; minPriority?: number; maxPriority?: number; ignoreGroups?: string[] },
  ): Promise<{ id: string; data: Data }[]>;
  remove(tx: Transaction, name: QueueName, jobs: JobRef[]): void;
  /** The IDs of those that are not waiting. */
  missing(tx: Transaction, name: QueueName, jobs: JobRef[]): Promise<string[]>;
  /** The apps that have a job due, whether this process knows them or not. */
  dueApps(name: QueueName): Promise<string[]>;
  /** Calls `wake` when a due job is committed. Behind a pooler it never does, and an outage loses some, so workers also poll. */
  listen(name: QueueName, wake: () => void): Promise<Stoppable>;
  close(): Promise<void>;
};

/** Only for a database where `isQueueInstalled` holds. */
export async function openQueue(
  db: Database,
  { DATABASE_URL: databaseUrl, apps }: Settings,
  log: Log,
): Promise<Queue> {
  // With `migrate` off, pg-boss refuses a newer schema, which would end a rolling deploy. With it on, it leaves
  // such a schema alone, but looks for indexes to build every minute.
  const isNewer = (await installedVersion(db)) > SCHEMA_VERSION;
  // It has no pool of its own, so that all its statements have our deadlines.
  const boss = createBoss({ ...through(db), migrate: isNewer });
  boss.on("error", (error) => log.warn({ error: describeError(error) }, "reading the queues failed"));
  const close = () => boss.stop({ graceful: false });
  const existing = new Set<string>();
  /** A sweep also meets the rows of apps that this process does not know, whose queue a restore may have lost. */
  async function createMissing(queues: string[]) {
    for (const queue of queues) {
      if (existing.has(queue)) continue;
      await boss.createQueue(queue);
      existing.add(queue);
    }
  }
  try {
    await boss.start();
    for (const name of QUEUES) {
      const wanted = [...apps.keys()].map((app) => queueOf(name, app));
      for (const found of await boss.getQueues(wanted)) existing.add(found.name);
      await createMissing(wanted);
    }
  } catch (error) {
    await close();
    throw error;
  }

  return {
    close,

    async add(tx, name, jobs) {
      if (jobs.length === 0) return;
      const rows = jobs.map(({ id, app, data, priority, groupId, delaySeconds }) => ({
        id,
        queue: queueOf(name, app),
        data,
        priority,
        groupId,
        delaySeconds,
      }));
      await createMissing(rows.map(({ queue }) => queue));
      insertJobs(tx, rows);
      if (jobs.some((job) => !job.delaySeconds)) tx.write(NOTIFY, { name });
    },

    async take<Data>(...[tx, name, app, options]: Parameters<Queue["take"]>) {
      const connection = through({ query: (text, values) => tx.query(withoutJoin(text), values) });
      const jobs = await boss.fetch<Data>(queueOf(name, app), { ...options, ...connection });
      remove(
        tx,
        name,
        jobs.map(({ id }) => ({ id, app })),
      );
      return jobs;
    },

    remove,

    async missing(tx, name, jobs) {
      const byQueue = Map.groupBy(jobs, (job) => queueOf(name, job.app));
      return (
        await Promise.all(byQueue.entries().map(([queue, own]) => idsWithoutJob(tx, queue, idsOf(own))))
      ).flat();
    },

    async dueApps(name) {
      const { rows } = await db.transaction(async (tx) => withCommit(queuesWithDueJobs(tx, name)));
      return (await rows).map((queue) => queue.split("/")[1] ?? DEFAULT_APP);
    },

    async listen(name, wake) {
      // A LISTEN would stay behind on the pooler's connection, and reach whoever borrows that next.
      if (await db.isPooled()) return { stop: async () => {} };
      return listenOn({ databaseUrl, log }, CHANNEL, (payload) => payload === name && wake());
    },
  };
}
