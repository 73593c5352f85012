import type { Database, Sql } from "../db/database.ts";
import { type RouteState, readRouteStates } from "../deliveries/routes/read.ts";

type Routes = { routes: readonly { name: string }[] };

/** All routes, and each app's in order of preference. Only names are needed, so `trace` can do without their settings. */
export type Routing = Routes & { apps: ReadonlyMap<string, Routes> };

/** As much of `Services` as reading the history takes. */
export type Installation = { db: Database; settings: Routing };

export const readRoutes = (sql: Sql, { routes }: Routing) =>
  readRouteStates(
    sql,
    routes.map(({ name }) => name),
  );

export const routesOfApp = ({ apps }: Routing, app: string, all: RouteState[]) =>
  apps.get(app)?.routes.flatMap(({ name }) => all.filter((route) => route.name === name)) ?? [];
