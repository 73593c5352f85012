import type { AppScope } from "../base/caller.ts";
import type { SETTING_OF_KIND } from "../budgets/kinds.ts";
import type { Limit } from "../config/limits.ts";
import type { Database, Sql } from "../db/database.ts";
import { type RouteState, readRouteStates } from "../deliveries/routes/read.ts";
import { senderStateName } from "../deliveries/routes/watch.ts";

type Limits = Partial<Record<(typeof SETTING_OF_KIND)[keyof typeof SETTING_OF_KIND], Limit[]>>;
type Routes = { routes: readonly { name: string }[] };

/** All routes, and each app's in order of preference. Only names are needed, so `trace` can do without their settings. */
export type Routing = Routes & {
  apps: ReadonlyMap<string, Routes & Limits>;
  /** Without it, a link finds nothing. */
  POSTPROOF_SECRET?: readonly string[];
};

/** As much of `Services` as reading the history takes. */
export type Installation = { db: Database; settings: Routing };

/** All routes, or those of `only` some apps. For those, a route is resting if it rests for every one of them. */
export async function readRoutes(sql: Sql, routing: Routing, only?: AppScope): Promise<RouteState[]> {
  if (!only)
    return readRouteStates(
      sql,
      routing.routes.map(({ name }) => name),
    );
  const ofEach = only.flatMap(await readRoutesOfApps(sql, routing, only));
  return [...Map.groupBy(ofEach, ({ name }) => name)].map(([name, states]) => ({
    name,
    rest: states.every(({ rest }) => rest) ? states[0]?.rest : undefined,
  }));
}

/** Each app's routes in its order. One that refuses the app's sender rests for that app alone. */
export async function readRoutesOfApps(sql: Sql, routing: Routing, apps: AppScope) {
  const namesOf = (app: string) => routing.apps.get(app)?.routes.map(({ name }) => name) ?? [];
  const names = apps.flatMap((app) => namesOf(app).flatMap((name) => [name, senderStateName(name, app)]));
  const states = names.length > 0 ? await readRouteStates(sql, names) : [];
  const rests = new Map(states.map(({ name, rest }) => [name, rest]));
  return (app: string): RouteState[] =>
    namesOf(app).map((name) => ({ name, rest: rests.get(name) ?? rests.get(senderStateName(name, app)) }));
}
