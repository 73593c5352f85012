import { and, eq, inArray, isNull, sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import type { ApiKey } from "../base/caller.ts";
import { digestOf } from "../base/ids.ts";
import { SCOPES } from "../contract/scopes.ts";
import type { Sql } from "../db/database.ts";
import { apiKeys } from "../db/schema/keys.ts";

const API_KEY = /^pp_[0-9a-f]{48}$/;
/** How long a process trusts its last look at a key: long enough to take the look-up off the hot path. */
export const TRUST_MS = 500;

const useIsOld = sql<boolean>`(${apiKeys.lastUsedAt} > now() - interval '1 minute') is not true`;

type Found = (ApiKey & { app: string }) | undefined;

/** Gives the function that finds a live key by its secret. It notes a key's use at most once a minute. */
export function createKeyCheck({ orm }: Sql): (apiKey: string) => Promise<Found> {
  const answers = new LRUCache<string, Promise<Found>>({ max: 1000, ttl: TRUST_MS, ttlResolution: 0 });

  function noteUse(id: string) {
    const free = orm
      .select({ id: apiKeys.id })
      .from(apiKeys)
      .where(and(eq(apiKeys.id, id), useIsOld))
      .for("no key update", { skipLocked: true });
    return orm.update(apiKeys).set({ lastUsedAt: sql`now()` }).where(inArray(apiKeys.id, free));
  }

  async function find(apiKey: string): Promise<Found> {
    const { id, name, app, scopes, digest, revokedAt } = apiKeys;
    const [found] = await orm
      .select({ id, name, app, scopes, useIsOld })
      .from(apiKeys)
      .where(and(eq(digest, digestOf(apiKey)), isNull(revokedAt)));
    if (!found) return undefined;
    // No call waits for the note or fails by it. One that is lost is written at the next look.
    if (found.useIsOld) noteUse(found.id).catch(() => {});
    return { id: found.id, name: found.name, app: found.app, scopes: found.scopes ?? SCOPES };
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
