import { inArray } from "drizzle-orm";
import type { RouteReason } from "../../contract/route-reasons.ts";
import type { Sql } from "../../db/database.ts";
import { routes } from "../../db/schema/routes.ts";

/** `rest` is absent while a route takes mail, or has not been tried. None of it is secret. */
export type RouteState = {
  name: string;
  rest?: { reason: RouteReason; detail: string | null; since: Date; probeAt: Date };
};

/** The state of each named route, in the order given. */
export async function readRouteStates(sql: Sql, names: string[]): Promise<RouteState[]> {
  const rows = await sql.orm.select().from(routes).where(inArray(routes.name, names));
  return names.map((name) => {
    const row = rows.find((one) => one.name === name);
    if (!row?.reason || !row.probeAt) return { name };
    return { name, rest: { reason: row.reason, detail: row.detail, since: row.since, probeAt: row.probeAt } };
  });
}
