import { isNull } from "drizzle-orm";
import { text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { SCOPES } from "../../contract/scopes.ts";
import { identifier, instant, owningApp, postproof, writtenAt } from "./columns.ts";

export const apiKeys = postproof.table(
  "api_keys",
  {
    id: uuid().primaryKey().defaultRandom(),
    name: text().notNull(),
    digest: identifier("secret_digest").notNull().unique("api_keys_digest_unique"),
    /** The key's first characters, to tell which one a host app holds. */
    prefix: text().notNull(),
    createdAt: writtenAt(),
    revokedAt: instant(),
    app: owningApp(),
    /** Null for a key that may do everything. */
    scopes: text({ enum: SCOPES }).array(),
    /** To within a minute. */
    lastUsedAt: instant(),
  },
  (key) => [uniqueIndex("api_keys_one_live_per_name").on(key.app, key.name).where(isNull(key.revokedAt))],
);
