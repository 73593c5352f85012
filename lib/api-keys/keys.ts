import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, isNull, sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import type { ApiKey } from "../base/caller.ts";
import { digestOf, randomHex } from "../base/ids.ts";
import { OperatorError } from "../base/operator-error.ts";
import type { Sql } from "../db/database.ts";
import { apiKeys } from "../db/schema/keys.ts";

const API_KEY = /^pp_[0-9a-f]{48}$/;
const MAX_NAME_LENGTH = 100;
// How long a process trusts its last look at a key: long enough to take the look-up off the hot path.
const TRUST_MS = 500;

/** Gives the key, which is stored only as a digest. */
export async function createKey(db: Sql, typedName: string): Promise<string> {
  const name = typedName.trim();
  if (!name || name.length > MAX_NAME_LENGTH || /\p{C}/u.test(name)) {
    throw new OperatorError(`A key's name is 1 to ${MAX_NAME_LENGTH} printable characters.`);
  }
  const apiKey = `pp_${randomHex(24)}`;
  const created = await db.orm
    .insert(apiKeys)
    .values({ name, digest: digestOf(apiKey), prefix: apiKey.slice(0, 9) })
    .onConflictDoNothing()
    .returning({ id: apiKeys.id });
  if (created.length === 0) {
    throw new OperatorError(`A key named "${name}" exists. Choose another name, or revoke that key first.`);
  }
  return apiKey;
}

export function listKeys(db: Sql) {
  const { name, prefix, createdAt, revokedAt } = apiKeys;
  return db.orm.select({ name, prefix, createdAt, revokedAt }).from(apiKeys).orderBy(createdAt);
}

/** False where no live key has the name. Follow the commit with `untilKeysAreRechecked`. */
export async function revokeKey(db: Sql, name: string): Promise<boolean> {
  const revoked = await db.orm
    .update(apiKeys)
    .set({ revokedAt: sql`now()` })
    .where(and(eq(apiKeys.name, name.trim()), isNull(apiKeys.revokedAt)))
    .returning({ id: apiKeys.id });
  return revoked.length > 0;
}

/** After this, no process accepts a key that was revoked before it. */
export const untilKeysAreRechecked = () => sleep(TRUST_MS + 10);

/** Gives the function that finds a live key by its secret. */
export function createKeyCheck(db: Sql): (apiKey: string) => Promise<ApiKey | undefined> {
  const answers = new LRUCache<string, Promise<ApiKey | undefined>>({
    max: 1000,
    ttl: TRUST_MS,
    ttlResolution: 0,
  });

  async function find(apiKey: string) {
    const found = await db.orm
      .select({ id: apiKeys.id, name: apiKeys.name })
      .from(apiKeys)
      .where(and(eq(apiKeys.digest, digestOf(apiKey)), isNull(apiKeys.revokedAt)));
    return found[0];
  }

  return (apiKey) => {
    if (!API_KEY.test(apiKey)) return Promise.resolve(undefined);
    let answer = answers.get(apiKey);
    if (!answer) {
      answer = find(apiKey);
      answers.set(apiKey, answer);
    }
    return answer;
  };
}
