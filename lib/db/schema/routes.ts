import { sql } from "drizzle-orm";
import { check, text } from "drizzle-orm/pg-core";
import { ROUTE_REASONS } from "../../contract/route-reasons.ts";
import { identifier, instant, postproof, writtenAt } from "./columns.ts";

/** What all workers share about one way out. Its settings live in the environment alone. */
export const routes = postproof.table(
  "routes",
  {
    name: identifier().primaryKey(),
    /** Why it rests; null while it takes mail. */
    reason: text({ enum: ROUTE_REASONS }),
    /** Already scrubbed: its last refusal. */
    detail: text(),
    /** When it began to rest, or to take mail again. */
    since: writtenAt(),
    /** While it rests, the next try is made no sooner. */
    probeAt: instant(),
    /** The next free slot under its cap on mails per second. */
    nextSlotAt: writtenAt(),
  },
  (row) => [check("routes_rest_has_probe", sql`(${row.reason} is null) = (${row.probeAt} is null)`)],
);
