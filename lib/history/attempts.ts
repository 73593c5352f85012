import type { Caller } from "../base/caller.ts";
import { parseRequestId } from "../base/ids.ts";
import { type AttemptsPage, MAX_PAGE_SIZE } from "../contract/attempts.ts";
import type { Installation } from "./installation.ts";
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

/** The API's answer: the redacted story of the matching attempts, oldest first, and the latest matching refusals. */
export function findAttempts(
  { db, settings }: Installation,
  { app, apiKey }: Pick<Caller, "app" | "apiKey">,
  { by, value }: AttemptsFilter,
  { cursor, limit = MAX_PAGE_SIZE }: { cursor?: string; limit?: number } = {},
): Promise<AttemptsPage> {
  // The search also takes the start of a request ID, which is for the console alone.
  const exact = by === "requestId" ? parseRequestId(value) : value;
  const terms: Term[] = exact ? [{ kind: KINDS[by], value: exact }] : [];
  const apps = [app];
  // A whole request ID lets its holder resend and try codes.
  const shortens = apiKey !== undefined && !apiKey.scopes.includes("verify");
  return db.transaction(async (tx) => {
    const [{ ids, next_cursor }, refusals] = await Promise.all([
      findPage(tx, { apps, terms, order: "oldest first", cursor, size: limit }),
      cursor ? [] : findRefusals(tx, settings, apps, terms, MAX_PAGE_SIZE),
    ]);
    const attempts = await readAttempts(tx, settings, apps, ids);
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
}
