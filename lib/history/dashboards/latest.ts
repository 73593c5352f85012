import { and, desc, eq, gt, inArray, sql } from "drizzle-orm";
import type { AppScope } from "../../base/caller.ts";
import { ATTEMPT_STATUSES } from "../../contract/states.ts";
import type { Transaction } from "../../db/database.ts";
import { hashed } from "../../db/schema/columns.ts";
import { history } from "../../db/schema/history.ts";
import { attempts, verifications } from "../../db/schema/verifications.ts";
import type { EventType } from "../../events/record.ts";

/** Rankings read this many of the latest attempts, so that they cost the same at any traffic. */
export const SAMPLE_SIZE = 2000;
export const RANKING_SIZE = 10;

export const secondsAgo = (seconds: number) => sql`now() - ${seconds} * interval '1 second'`;

/**
 * Those of `apps` among the latest attempts of the last `seconds`. Give it a `db.transaction`. The ordinary planner takes a burst
 * that its statistics have not seen for a few rows, and then reads and sorts all of it.
 */
export function readLatestAttempts({ orm }: Transaction, apps: AppScope, seconds: number) {
  const { id, verificationId, attemptNumber, status, createdAt } = attempts;
  // The only index by time is one per status.
  const ofEachStatus = ATTEMPT_STATUSES.map((wanted) =>
    orm
      .select({ id, verificationId, attemptNumber, status, createdAt })
      .from(attempts)
      .where(and(eq(hashed(attempts.listedStatus), hashed(wanted)), gt(createdAt, secondsAgo(seconds))))
      .orderBy(desc(createdAt))
      .limit(SAMPLE_SIZE)
      .$dynamic(),
  );
  const all = ofEachStatus.reduce((union, next) => union.unionAll(next)).as("all");
  const latest = orm.select().from(all).orderBy(desc(all.createdAt)).limit(SAMPLE_SIZE).as("latest");
  const { addressKey, email, domain, purpose } = verifications;
  const steps = orm
    .select({ types: sql<EventType[]>`coalesce(array_agg(distinct ${history.type}), '{}')`.as("types") })
    .from(history)
    .where(eq(history.attemptId, latest.id))
    .as("steps");
  return orm
    .select({
      id: latest.id,
      verificationId: latest.verificationId,
      attemptNumber: latest.attemptNumber,
      status: latest.status,
      steps: steps.types,
      addressKey,
      email,
      domain,
      purpose,
    })
    .from(latest)
    .innerJoin(verifications, eq(verifications.id, latest.verificationId))
    .crossJoinLateral(steps)
    .where(inArray(verifications.app, [...apps]));
}

export type LatestAttempt = Awaited<ReturnType<typeof readLatestAttempts>>[number];
