import type { Transaction } from "../db/database.ts";
import type { Services } from "../services.ts";
import type { Job, JobRef, QueueName } from "./queue.ts";

/**
 * Gives a fresh job to each of these outbox rows that waits without one, as after a partial restore.
 * A claim since the rows were read also leaves no job, so `lockWaiting` must lock the suspects against claims, and
 * give the jobs of those that still wait.
 */
export async function replaceLostJobs(
  { queue, log }: Services,
  tx: Transaction,
  name: QueueName,
  rows: JobRef[],
  lockWaiting: (suspectIds: string[]) => Promise<Job[]>,
) {
  const suspectIds = await queue.missing(tx, name, rows);
  if (suspectIds.length === 0) return;

  const waiting = await lockWaiting(suspectIds);
  const lostIds = await queue.missing(tx, name, waiting);
  const jobs = waiting.filter((job) => lostIds.includes(job.id));
  queue.remove(tx, name, jobs);
  await queue.add(tx, name, jobs);
  if (jobs.length > 0)
    tx.afterCommit(() => log.warn({ queue: name, jobs: jobs.length }, "replaced lost jobs"));
}
