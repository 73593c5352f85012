import type { Sql } from "../db/database.ts";

/** Counting stops here, so that a look at a huge backlog stays quick. */
export const MAX_COUNTED_BACKLOG = 100_000;

/** Mail that is queued or being sent. `oldestSeconds` is 0 where there is none. */
export type Backlog = { depth: number; oldestSeconds: number };

export async function readBacklog(sql: Sql): Promise<Backlog> {
  // IDs rise with time, so the oldest mail is among the first of the index.
  const [backlog] = await sql.query<Backlog>(
    `select count(*)::int as depth,
       coalesce(date_part('epoch', clock_timestamp() - min(created_at)), 0) as "oldestSeconds"
     from (select created_at from postproof.verification_attempts
           where seed is not null order by id limit ${MAX_COUNTED_BACKLOG}) waiting`,
  );
  return backlog as Backlog;
}
