import { and, eq } from "drizzle-orm";
import type { Sql } from "../../db/database.ts";
import { events } from "../../db/schema/history.ts";
import type { Claim } from "../claim.ts";
import type { FinishedTry } from "../record-outcome.ts";

const UNSUPPORTED = "smtputf8_unsupported";

const routesThatRefused = (db: Sql, attemptId: string) =>
  db.orm
    .select({ route: events.route })
    .from(events)
    .where(and(eq(events.attemptId, attemptId), eq(events.reason, UNSUPPORTED)))
    .then((rows) => rows.map(({ route }) => route))
    // At worst, a route is asked once more.
    .catch(() => []);

/**
 * Not every route takes an address outside ASCII. Once one has refused it, the mail is pinned to the first of
 * `routes` that has not, and fails only when none is left. Never rejects.
 */
export async function pinToAbleRoute(
  db: Sql,
  finished: FinishedTry & { claim: Claim },
  routes: string[],
): Promise<FinishedTry> {
  const { claim, outcome } = finished;
  const isRefused = outcome.kind === "failed" && outcome.reason === UNSUPPORTED;
  const goesOn = isRefused || outcome.kind === "retry" || outcome.kind === "uncertain";
  if (!goesOn || !/\P{ASCII}/u.test(claim.email)) return finished;

  const unable = [...(await routesThatRefused(db, claim.id)), ...(isRefused ? [claim.route] : [])];
  const pinnedTo = routes.find((route) => !unable.includes(route));
  if (unable.length === 0 || !pinnedTo) return finished;
  return {
    ...finished,
    outcome: isRefused ? { kind: "retry", reason: UNSUPPORTED, detail: outcome.detail } : outcome,
    failsOver: pinnedTo !== claim.route,
    pinnedTo,
  };
}
