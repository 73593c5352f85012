import { text } from "drizzle-orm/pg-core";
import { postproof } from "./columns.ts";

/** One row. A migration that the releases before it cannot run on raises it, in the same transaction. */
export const compatibility = postproof.table("compatibility", {
  /** The oldest release that may run on this database. */
  oldestRelease: text().primaryKey(),
});
