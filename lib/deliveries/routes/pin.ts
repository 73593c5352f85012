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

/** A pinned mail's group names the routes that are unable to send it. */
const groupOf = (unable: string[]) => unable.toSorted().join();

/**
 * The groups that `route` passes over: it is unable itself, or a `preferred` route is able. Mail that all of `routes`
 * have refused is left from a time with more routes, and is taken so that it fails.
 */
export const groupsNotFor = (route: string, preferred: string[], routes: string[]) =>
  routes
    .reduce<string[][]>((sets, name) => sets.flatMap((set) => [set, [...set, name]]), [[]])
    .filter((unable) => unable.includes(route) || preferred.some((name) => !unable.includes(name)))
    .filter((unable) => unable.length < routes.length)
    .map(groupOf);

/**
 * Not every route takes an address outside ASCII. Once one has refused it, the mail is pinned to those of `routes`
 * (the best first) that have not, and fails only when none is left. Never rejects.
 */
export async function pinToAbleRoutes(
  db: Sql,
  finished: FinishedTry & { claim: Claim },
  routes: string[],
): Promise<FinishedTry> {
  const { claim, outcome } = finished;
  const isRefused = outcome.kind === "failed" && outcome.reason === UNSUPPORTED;
  const goesOn = isRefused || outcome.kind === "retry" || outcome.kind === "uncertain";
  if (!goesOn || !/\P{ASCII}/u.test(claim.email)) return finished;

  const refused = [...(await routesThatRefused(db, claim.id)), ...(isRefused ? [claim.route] : [])];
  const unable = routes.filter((route) => refused.includes(route));
  const next = routes.find((route) => !refused.includes(route));
  if (unable.length === 0 || !next) return finished;
  return {
    ...finished,
    outcome: isRefused ? { kind: "retry", reason: UNSUPPORTED, detail: outcome.detail } : outcome,
    failsOver: next !== claim.route,
    pinnedGroup: groupOf(unable),
  };
}
