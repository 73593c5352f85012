import type { Caller } from "../base/caller.ts";
import { correlationAsGiven, correlationIn } from "../base/ids.ts";
import { a, v } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { columnsOf, int, keysOf, like, namesOf, nullable, omit, pick, type RowOf } from "../db/fields.ts";
import { events as eventsTable } from "../db/schema/history.ts";
import { recordset, statement } from "../db/statement.ts";
import type { Services } from "../services.ts";

export type EventType =
  | "attempt.created"
  | "outbox.committed"
  | "request.replayed"
  | "delivery.claimed"
  | "delivery.sent"
  | "delivery.retried"
  | "delivery.uncertain"
  | "delivery.failed"
  | "provider.accepted"
  | "provider.delivered"
  | "provider.deferred"
  | "provider.bounced"
  | "provider.complained"
  | "link.opened"
  | "token.consumed"
  | "token.rejected"
  | "budgets.reset"
  | "support.resent"
  | "support.cancelled"
  | "support.unsuppressed"
  | "attempt.expired"
  | "attempt.revoked"
  | "address.suppressed"
  | "webhook.queued"
  | "webhook.sent"
  | "webhook.retried"
  | "webhook.failed";

/** What names an attempt in its history and in the log. None of it is secret. */
export const attemptRef = {
  ...pick(a, "id", "userId"),
  ...pick(v, "app", "domain"),
  correlationId: like(a.correlationId, correlationAsGiven("a.correlation_id")),
};
export type AttemptRef = RowOf<typeof attemptRef>;

export type NewEvent = {
  attempt: AttemptRef;
  type: EventType;
  /** Who caused it. Without one, it is told under the attempt's own correlation ID. */
  caller?: Caller;
  reason?: string;
  /** Must be scrubbed already. */
  detail?: string;
  /** The route of the try that it tells of. */
  route?: string;
};

// Anyone with a link or a request ID can cause these, so an attempt stores only the first few of each reason.
const CAUSED_BY_STRANGERS = new Set<EventType>(["request.replayed", "link.opened", "token.rejected"]);
const MAX_STORED_PER_REASON = 20;

const stored = omit(columnsOf(eventsTable), "id", "at");

// A link is opened without its user's lock, so its attempt may be purged or erased at that very moment.
const INSERT = statement(
  { takes: { added: recordset({ ...stored, ahead: nullable(int()) }) } },
  ({ added }) => `
    insert into postproof.events (${namesOf(stored)}) select ${keysOf(stored)} from ${added}
    where ahead is null or (${MAX_STORED_PER_REASON} > ahead + (
        select count(*) from postproof.events e
        where e.attempt_id = "attemptId" and e.type = added.type and e.reason is not distinct from added.reason)
      and exists (select from postproof.verification_attempts a where a.id = "attemptId" for key share))`,
);

/** Logs and counts events once their change has committed. Call it alone for those that `history` tells from other rows. */
export function announceEvents(services: Services, tx: Transaction, events: NewEvent[]): void {
  tx.afterCommit(() => {
    for (const event of events) announce(services, event);
  });
}

/** Stores events with the change that caused them, and announces them. */
export function recordEvents(services: Services, tx: Transaction, events: NewEvent[]): void {
  if (events.length === 0) return;
  announceEvents(services, tx, events);
  const seen = new Map<string, number>();
  /** How many like it are ahead of it in this statement, which cannot count its own rows. */
  function placeOf(kind: string) {
    const place = seen.get(kind) ?? 0;
    seen.set(kind, place + 1);
    return place;
  }
  const rows = events.map(({ attempt, type, caller, reason, detail, route }) => ({
    attemptId: attempt.id,
    type,
    correlationId:
      caller && caller.correlationId !== attempt.correlationId
        ? correlationIn(attempt.app, caller.correlationId)
        : undefined,
    reason,
    detail,
    route,
    ahead: CAUSED_BY_STRANGERS.has(type) ? placeOf(`${attempt.id} ${type} ${reason}`) : undefined,
  }));
  tx.write(INSERT, { added: rows });
}

function announce({ log, counters }: Services, { attempt, type, caller, reason, detail, route }: NewEvent) {
  counters.of(attempt.app).add(type, reason);
  log.info({
    event: type,
    app: attempt.app,
    correlation_id: caller?.correlationId ?? attempt.correlationId,
    attempt_id: attempt.id,
    internal_user_id: attempt.userId,
    domain: attempt.domain,
    reason,
    detail,
    route,
  });
}

/** A token or code that belongs to no attempt has no history to join. */
export function noteStrayProof(
  { log, counters }: Services,
  reason: "malformed" | "unknown",
  { app, correlationId }: Caller,
) {
  counters.of(app).add("token.rejected", reason);
  log.info({ event: "token.rejected", correlation_id: correlationId, reason });
}
