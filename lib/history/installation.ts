import type { Database, Sql } from "../db/database.ts";
import { readRouteStates } from "../deliveries/routes/read.ts";

/** The routes in order of preference. Only their names are needed, so `trace` can do without their settings. */
export type Routing = { routes: readonly { name: string }[] };

/** As much of `Services` as reading the history takes. */
export type Installation = { db: Database; settings: Routing };

export const readRoutes = (sql: Sql, { routes }: Routing) =>
  readRouteStates(
    sql,
    routes.map(({ name }) => name),
  );
