import { integer, text, uuid } from "drizzle-orm/pg-core";
import { postproof, writtenAt } from "./columns.ts";

export const workers = postproof.table("workers", {
  id: uuid().primaryKey(),
  host: text().notNull(),
  connections: integer().notNull(),
  startedAt: writtenAt(),
  seenAt: writtenAt(),
});
