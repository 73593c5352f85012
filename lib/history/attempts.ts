import type { Caller } from "../base/caller.ts";
import { parseRequestId } from "../base/ids.ts";
import { type AttemptsPage, MAX_PAGE_SIZE } from "../contract/attempts.ts";
import type { Transaction } from "../db/database.ts";
import type { Installation, Routing } from "./installation.ts";
import { readAttempts } from "./read-attempts.ts";
import { findPage } from "./search/find.ts";
import { findRefusals } from "./search/refusals.ts";
import type { Term } from "./search/terms.ts";
import { shortenRequestIds, viewOf } from "./views.ts";

const KINDS = {
  correlationId: "correlation ID",
  requestId: "request ID",
  addressKey: "address",
  userKey: "user ID",
} as const;

export type AttemptsFilter = { by: keyof typeof KINDS; value: string };

export type AttemptsQuery = {
  caller: Pick<Caller, "app" | "apiKey">;
  filter: AttemptsFilter;
  page?: { cursor?: string; limit?: number };
};

async function findIds(tx: Transaction, settings: Routing, { caller, filter, page = {} }: AttemptsQuery) {
  // The search also takes the start of a request ID, which is for the console alone.
  const exact = filter.by === "requestId" ? parseRequestId(filter.value) : filter.value;
  const terms: Term[] = exact ? [{ kind: KINDS[filter.by], value: exact }] : [];
  const apps = [caller.app];
  const { cursor, limit = MAX_PAGE_SIZE } = page;
  const [{ ids, next_cursor }, refusals] = await Promise.all([
    findPage(tx, { apps, terms, order: "oldest first", cursor, size: limit }),
    cursor ? [] : findRefusals(tx, settings, apps, terms, MAX_PAGE_SIZE),
  ]);
  return { caller, ids, refusals, next_cursor };
}

/** The API's answer to each query: the redacted story of the matching attempts, oldest first, and the latest matching refusals. */
export function findAttemptsOfEach(
  { db, settings }: Installation,
  queries: AttemptsQuery[],
): Promise<AttemptsPage[]> {
  return db.transaction(async (tx) => {
    const found = await Promise.all(queries.map((query) => findIds(tx, settings, query)));
    const apps = [...new Set(queries.map(({ caller }) => caller.app))];
    const all = await readAttempts(
      tx,
      settings,
      apps,
      found.flatMap(({ ids }) => ids),
    );
    return found.map(({ caller: { app, apiKey }, ids, refusals, next_cursor }) => {
      const attempts = all.filter((attempt) => attempt.app === app && ids.includes(attempt.id));
      // A whole request ID lets its holder resend and try codes.
      const shortens = apiKey !== undefined && !apiKey.scopes.includes("verify");
      return {
        attempts: shortens ? attempts.map(viewOf) : attempts,
        refusals: refusals
          .reverse()
          .map(({ id, attempt_id, has_reopened, is_overtaken, ...refusal }) =>
            shortens ? { ...refusal, correlation_id: shortenRequestIds(refusal.correlation_id) } : refusal,
          ),
        next_cursor,
      };
    });
  });
}

export async function findAttempts(
  installation: Installation,
  caller: AttemptsQuery["caller"],
  filter: AttemptsFilter,
  page?: AttemptsQuery["page"],
): Promise<AttemptsPage> {
  const [answer] = await findAttemptsOfEach(installation, [{ caller, filter, page }]);
  return answer as AttemptsPage;
}
