import { text } from "drizzle-orm/pg-core";
import { identifier, instant, postproof, writtenAt } from "./columns.ts";

/** How far each purge has come. All workers share it, so that more of them put no more load on the database. */
export const purges = postproof.table("purges", {
  name: identifier().primaryKey(),
  /** Where the next batch starts; null between passes. */
  place: text(),
  dueAt: instant().notNull(),
  /** When a batch last ended its pass. */
  caughtUpAt: writtenAt(),
});
