import { count, eq, inArray, sql } from "drizzle-orm";
import type { AppScope } from "../base/caller.ts";
import type { Sql } from "../db/database.ts";
import { attempts, verifications } from "../db/schema/verifications.ts";
import { IS_IN_DELIVERY } from "./waiting.ts";

/** Counting stops here, so that a look at a huge backlog stays quick. */
export const MAX_COUNTED_BACKLOG = 100_000;

/** Mail that is queued or being sent. `oldestSeconds` is 0 where there is none. */
export type Backlog = { depth: number; oldestSeconds: number };

function waitingMail({ orm }: Sql) {
  const waiting = orm
    .select({ verificationId: attempts.verificationId, createdAt: attempts.createdAt })
    .from(attempts)
    .where(sql.raw(IS_IN_DELIVERY))
    .orderBy(attempts.createdAt)
    .limit(MAX_COUNTED_BACKLOG)
    .as("waiting");
  const oldestSeconds = sql`date_part('epoch', clock_timestamp() - min(${waiting.createdAt}))`.mapWith(
    Number,
  );
  return { waiting, figures: { depth: count(), oldestSeconds } };
}

/** That of all apps, or of `only` some. */
export async function readBacklog(db: Sql, only?: AppScope): Promise<Backlog> {
  const { waiting, figures } = waitingMail(db);
  const all = db.orm.select(figures).from(waiting);
  const [backlog] = await (only
    ? all
        .innerJoin(verifications, eq(verifications.id, waiting.verificationId))
        .where(inArray(verifications.app, [...only]))
    : all);
  return { depth: backlog?.depth ?? 0, oldestSeconds: backlog?.oldestSeconds ?? 0 };
}

/** The same for each app that has some. */
export function readBacklogs(db: Sql): Promise<(Backlog & { app: string })[]> {
  const { waiting, figures } = waitingMail(db);
  return db.orm
    .select({ app: verifications.app, ...figures })
    .from(waiting)
    .innerJoin(verifications, eq(verifications.id, waiting.verificationId))
    .groupBy(verifications.app);
}
