import type { Sql } from "../db/database.ts";

export const HEARTBEAT_MS = 2000;
// Several beats may fail before a worker counts as gone.
const IS_LIVE = "seen_at > now() - interval '10 seconds'";

/** An SQL expression. */
export const ANY_WORKER_IS_LIVE = `exists (select from postproof.workers where ${IS_LIVE})`;

export type WorkerIdentity = { id: string; host: string; connections: number };
export type LiveWorker = WorkerIdentity & { startedAt: Date; seenAt: Date };

/** Says that this worker lives, and clears away those that died without a word. */
export async function beat(sql: Sql, { id, host, connections }: WorkerIdentity) {
  await sql.query(
    `with cleared as (
       delete from postproof.workers where id in (
         select id from postproof.workers where seen_at < now() - interval '1 hour' and id <> $1 for update skip locked)
     )
     insert into postproof.workers (id, host, connections) values ($1, $2, $3)
     on conflict (id) do update set seen_at = excluded.seen_at`,
    [id, host, connections],
  );
}

export async function signOff(sql: Sql, { id }: WorkerIdentity) {
  await sql.query("delete from postproof.workers where id = $1", [id]);
}

export const liveWorkers = (sql: Sql) =>
  sql.query<LiveWorker>(
    `select id, host, connections, started_at as "startedAt", seen_at as "seenAt"
     from postproof.workers where ${IS_LIVE} order by started_at`,
  );
