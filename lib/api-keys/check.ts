import { and, inArray, isNull, sql } from "drizzle-orm";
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

type Found = ApiKey & { app: string };

const MAX_KEYS = 1000;

/** Gives the function that finds a live key by its secret. It notes a key's use at most once a minute. */
export function createKeyCheck({ orm }: Sql): (apiKey: string) => Promise<Found | undefined> {
  const cache = <Value extends {}>(ttl: number) =>
    new LRUCache<string, Value>({ max: MAX_KEYS, ttl, ttlResolution: 0 });
  const looks = cache<Promise<Map<string | undefined, Found>>>(TRUST_MS);
  const busy = cache<true>(TRUST_MS);

  function noteUse(ids: string[]) {
    const free = orm
      .select({ id: apiKeys.id })
      .from(apiKeys)
      .where(and(inArray(apiKeys.id, ids), useIsOld))
      .for("no key update", { skipLocked: true });
    return orm.update(apiKeys).set({ lastUsedAt: sql`now()` }).where(inArray(apiKeys.id, free));
  }

  async function find(secrets: string[]) {
    const secretOf = new Map(secrets.map((secret) => [digestOf(secret), secret]));
    const { id, name, app, scopes, digest, revokedAt } = apiKeys;
    const live = await orm
      .select({ id, name, app, scopes, digest, useIsOld })
      .from(apiKeys)
      .where(and(inArray(digest, [...secretOf.keys()]), isNull(revokedAt)));
    const unnoted = live.flatMap((key) => (key.useIsOld ? key.id : []));
    // No call waits for the note or fails by it. One that is lost is written at the next look.
    if (unnoted.length > 0) noteUse(unnoted).catch(() => {});
    return new Map(
      live.map(({ id, name, app, scopes, digest }) => [
        secretOf.get(digest),
        { id, name, app, scopes: scopes ?? SCOPES },
      ]),
    );
  }

  return async (apiKey) => {
    if (!API_KEY.test(apiKey)) return undefined;
    let look = looks.get(apiKey);
    if (!look) {
      // All keys in recent use are checked again in one query, so that many apps cost no more than one.
      const secrets = busy.has(apiKey) ? [apiKey, ...busy.keys()] : [apiKey];
      look = find(secrets);
      for (const secret of secrets) looks.set(secret, look);
    }
    const found = (await look).get(apiKey);
    if (found) busy.set(apiKey, true);
    return found;
  };
}
