import { and, eq, isNotNull, lte, sql } from "drizzle-orm";
import type { Sql } from "../../db/database.ts";
import { routes } from "../../db/schema/routes.ts";
import type { Rest } from "./health.ts";

const after = (milliseconds: number) => sql`now() + ${milliseconds} * interval '1 millisecond'`;

export async function saveRest(db: Sql, name: string, { reason, detail }: Rest, pauseMs: number) {
  const rest = { reason, detail: detail ?? null, probeAt: after(pauseMs) };
  await db.orm
    .insert(routes)
    .values({ name, ...rest })
    .onConflictDoUpdate({
      target: routes.name,
      set: { ...rest, since: sql`case when ${routes.reason} is null then now() else ${routes.since} end` },
    });
}

/** It also gives a row to a route that has never rested, from which `postproof trace` learns of it. */
export async function saveRecovery(db: Sql, name: string) {
  await db.orm
    .insert(routes)
    .values({ name })
    .onConflictDoUpdate({
      target: routes.name,
      set: { reason: null, detail: null, probeAt: null, since: sql`now()` },
      setWhere: isNotNull(routes.reason),
    });
}

/** Of all the workers that rest a route, one gets each turn to probe it. `recovered` is another's finding. */
export async function takeProbeTurn(db: Sql, name: string, pauseMs: number) {
  const taken = await db.orm
    .update(routes)
    .set({ probeAt: after(pauseMs) })
    .where(and(eq(routes.name, name), lte(routes.probeAt, sql`now()`)))
    .returning({ name: routes.name });
  if (taken.length > 0) return "ours";
  const resting = await db.orm.$count(routes, and(eq(routes.name, name), isNotNull(routes.reason)));
  return resting > 0 ? "theirs" : "recovered";
}
