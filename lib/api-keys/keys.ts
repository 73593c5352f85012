import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, isNull, sql } from "drizzle-orm";
import { DEFAULT_APP } from "../base/caller.ts";
import { digestOf, randomHex } from "../base/ids.ts";
import { OperatorError } from "../base/operator-error.ts";
import type { Scope } from "../contract/scopes.ts";
import type { Sql } from "../db/database.ts";
import { apiKeys } from "../db/schema/keys.ts";
import { TRUST_MS } from "./check.ts";

const MAX_NAME_LENGTH = 100;

/** Without `scopes`, a key may do everything in its app. */
export type Grant = { app?: string; scopes?: Scope[] };

/** Gives the key, which is stored only as a digest. */
export async function createKey(
  db: Sql,
  typedName: string,
  { app = DEFAULT_APP, scopes }: Grant = {},
): Promise<string> {
  const name = typedName.trim();
  if (!name || name.length > MAX_NAME_LENGTH || /\p{C}/u.test(name)) {
    throw new OperatorError(`A key's name is 1 to ${MAX_NAME_LENGTH} printable characters.`);
  }
  const apiKey = `pp_${randomHex(24)}`;
  const created = await db.orm
    .insert(apiKeys)
    .values({ name, app, scopes, digest: digestOf(apiKey), prefix: apiKey.slice(0, 9) })
    .onConflictDoNothing()
    .returning({ id: apiKeys.id });
  if (created.length === 0) {
    throw new OperatorError(
      `A key named "${name}" exists in this app. Choose another name, or revoke that key first.`,
    );
  }
  return apiKey;
}

export function listKeys(db: Sql) {
  const { id, name, app, scopes, prefix, createdAt, lastUsedAt, revokedAt } = apiKeys;
  return db.orm
    .select({ id, name, app, scopes, prefix, createdAt, lastUsedAt, revokedAt })
    .from(apiKeys)
    .orderBy(createdAt);
}

/** Gives the key's name, or nothing where no live key has the ID. Follow the commit with `untilKeysAreRechecked`. */
export async function revokeKey(db: Sql, id: string): Promise<string | undefined> {
  const [revoked] = await db.orm
    .update(apiKeys)
    .set({ revokedAt: sql`now()` })
    .where(and(eq(apiKeys.id, id), isNull(apiKeys.revokedAt)))
    .returning({ name: apiKeys.name });
  return revoked?.name;
}

/** After this, no process accepts a key that was revoked before it. */
export const untilKeysAreRechecked = () => sleep(TRUST_MS + 10);
