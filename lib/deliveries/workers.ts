import { eq, inArray, lt, sql } from "drizzle-orm";
import type { Sql } from "../db/database.ts";
import { workers } from "../db/schema/workers.ts";

export const HEARTBEAT_MS = 2000;
// Several beats may fail before a worker counts as gone.
const IS_LIVE = "seen_at > now() - interval '10 seconds'";

/** An SQL expression. */
export const ANY_WORKER_IS_LIVE = `exists (select from postproof.workers where ${IS_LIVE})`;

type WorkerIdentity = Pick<typeof workers.$inferSelect, "id" | "host" | "connections">;

/** Says that this worker lives, and clears away those that died without a word. */
export async function beat({ orm }: Sql, worker: WorkerIdentity) {
  await orm
    .insert(workers)
    .values(worker)
    .onConflictDoUpdate({ target: workers.id, set: { seenAt: sql`clock_timestamp()` } });
  const gone = orm
    .select({ id: workers.id })
    .from(workers)
    .where(lt(workers.seenAt, sql`now() - interval '1 hour'`))
    .for("update", { skipLocked: true });
  await orm.delete(workers).where(inArray(workers.id, gone));
}

export async function signOff({ orm }: Sql, { id }: WorkerIdentity) {
  await orm.delete(workers).where(eq(workers.id, id));
}

export const liveWorkers = ({ orm }: Sql) =>
  orm.select().from(workers).where(sql.raw(IS_LIVE)).orderBy(workers.startedAt).execute();
