import { count, isNotNull, sql } from "drizzle-orm";
import type { Sql } from "../db/database.ts";
import { attempts } from "../db/schema/verifications.ts";

/** Counting stops here, so that a look at a huge backlog stays quick. */
export const MAX_COUNTED_BACKLOG = 100_000;

/** Mail that is queued or being sent. `oldestSeconds` is 0 where there is none. */
export type Backlog = { depth: number; oldestSeconds: number };

export async function readBacklog({ orm }: Sql): Promise<Backlog> {
  // IDs rise with time, so the oldest mail is among the first of the index.
  const waiting = orm
    .select({ createdAt: attempts.createdAt })
    .from(attempts)
    .where(isNotNull(attempts.seed))
    .orderBy(attempts.id)
    .limit(MAX_COUNTED_BACKLOG)
    .as("waiting");
  const oldestSeconds = sql`date_part('epoch', clock_timestamp() - min(${waiting.createdAt}))`.mapWith(
    Number,
  );
  const [backlog] = await orm.select({ depth: count(), oldestSeconds }).from(waiting);
  return { depth: backlog?.depth ?? 0, oldestSeconds: backlog?.oldestSeconds ?? 0 };
}
