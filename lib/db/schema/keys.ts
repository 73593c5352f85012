import { isNull } from "drizzle-orm";
import { text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { identifier, instant, postproof, writtenAt } from "./columns.ts";

export const apiKeys = postproof.table(
  "api_keys",
  {
    id: uuid().primaryKey().defaultRandom(),
    name: text().notNull(),
    digest: identifier().notNull().unique("api_keys_digest_unique"),
    /** The key's first characters, to tell which one a host app holds. */
    prefix: text().notNull(),
    createdAt: writtenAt(),
    revokedAt: instant(),
  },
  (key) => [uniqueIndex("api_keys_one_live_per_name").on(key.name).where(isNull(key.revokedAt))],
);
