import { maskAddress, parseAddress } from "../base/address.ts";
import type { AppScope } from "../base/caller.ts";
import { shortenRequestId } from "../base/ids.ts";
import { scrub } from "../base/redact.ts";
import type { AttemptEntry } from "../contract/attempts.ts";
import type { Sql } from "../db/database.ts";
import type { Routing } from "./installation.ts";
import { findRefusals, type Refusal, type RefusalFilters } from "./search/refusals.ts";
import type { Term } from "./search/terms.ts";

// What staff may see. It is less than the API gives a key: a whole request ID lets its holder resend and try codes.

/** A host app may pass a request ID on as its correlation ID. */
export const shortenRequestIds = (text: string) => text.replace(/req_[0-9a-f]{32}/gi, shortenRequestId);

export type AttemptView = AttemptEntry;

export const viewOf = (entry: AttemptEntry): AttemptView => ({
  ...entry,
  request_id: shortenRequestId(entry.request_id),
  correlation_id: shortenRequestIds(entry.correlation_id),
  events: entry.events.map((event) => ({
    ...event,
    correlation_id: shortenRequestIds(event.correlation_id),
  })),
});

const MAX_SHOWN_REFUSALS = 20;

export async function readRefusalViews(
  sql: Sql,
  routing: Routing,
  apps: AppScope,
  terms: Term[],
  count = MAX_SHOWN_REFUSALS,
  filters?: RefusalFilters,
): Promise<Refusal[]> {
  const refusals = await findRefusals(sql, routing, apps, terms, count, filters);
  return refusals.map((one) => ({ ...one, correlation_id: shortenRequestIds(one.correlation_id) }));
}

/** Many apps use the address, or text with the address in it, as the user's ID. */
export function maskUserId(userId: string): string {
  const address = parseAddress(userId);
  if ("email" in address) return maskAddress(address.email);
  const plain = userId.normalize("NFKC");
  return /@|%40|&#64;/.test(plain) ? scrub(plain) : shortenRequestIds(userId);
}
