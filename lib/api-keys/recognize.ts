import { isNull } from "drizzle-orm";
import { digestOf } from "../base/ids.ts";
import type { Sql } from "../db/database.ts";
import { apiKeys } from "../db/schema/keys.ts";

// An unknown key may be a new one, but a flood of them must not become a flood of queries.
const RELOAD_FOR_UNKNOWN_MS = 1000;
const RELOAD_FOR_KNOWN_MS = 60_000;

/**
 * Gives a live key's ID at once, from a list that is reloaded in the background and so can be a little out of date.
 * That serves to rank a call under overload, when the database cannot be waited for. It never admits one.
 */
export function createKeyRecognizer(db: Sql): (apiKey: string) => string | undefined {
  let ids = new Map<string, string>();
  // Spares the hot path a hash for each call.
  const recognized = new Map<string, string>();
  let reloadedAt = Number.NEGATIVE_INFINITY;
  let loading = false;

  async function load() {
    loading = true;
    try {
      const { id, digest, revokedAt } = apiKeys;
      const live = await db.orm.select({ id, digest }).from(apiKeys).where(isNull(revokedAt));
      ids = new Map(live.map(({ id, digest }) => [digest, id]));
      recognized.clear();
    } catch {
      // The last list stands. The calls themselves meet the same fault, and log it.
    } finally {
      loading = false;
    }
  }

  void load();
  return (apiKey) => {
    const id = recognized.get(apiKey) ?? ids.get(digestOf(apiKey));
    if (id) recognized.set(apiKey, id);
    const now = performance.now();
    if (!loading && now - reloadedAt >= (id ? RELOAD_FOR_KNOWN_MS : RELOAD_FOR_UNKNOWN_MS)) {
      reloadedAt = now;
      void load();
    }
    return id;
  };
}
