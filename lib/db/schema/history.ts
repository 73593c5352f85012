import { sql } from "drizzle-orm";
import { bigint, index, integer, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import {
  digest,
  hashed,
  identifier,
  instant,
  owningApp,
  postproof,
  storedCorrelation,
  writtenAt,
} from "./columns.ts";
import { attempts } from "./verifications.ts";

/** The events that no other row tells of. `history` has them all. */
export const events = postproof.table(
  "events",
  {
    attemptId: uuid()
      .notNull()
      .references(() => attempts.id, { onDelete: "cascade" }),
    id: bigint({ mode: "bigint" }).notNull().generatedAlwaysAsIdentity(),
    type: text().notNull(),
    at: writtenAt(),
    /** Null where it is the attempt's own, which keeps most events out of the index. */
    correlationId: storedCorrelation(),
    reason: text(),
    /** Already scrubbed: an SMTP reply, for one. */
    detail: text(),
    /** The route of the try that it tells of. */
    route: text(),
  },
  (event) => [
    primaryKey({ name: "events_pkey", columns: [event.attemptId, event.id] }),
    index("events_by_correlation")
      .on(hashed(event.correlationId), event.attemptId)
      .where(sql`${event.correlationId} is not null`),
  ],
);

/**
 * Every event. Read it by attempt, and order it by `at` and `id`. The five events that most attempts have are told
 * from their own rows, and not stored. Release 0.1.0 stored them all, and its rows lack the columns for the last three.
 */
export const history = postproof
  .view("history", {
    attemptId: uuid().notNull(),
    id: bigint({ mode: "bigint" }).notNull(),
    type: text().notNull(),
    at: instant().notNull(),
    correlationId: storedCorrelation(),
    reason: text(),
    detail: text(),
    route: text(),
  })
  .as(sql`
    select attempt_id, id, type, at, correlation_id, reason, detail, route from postproof.events
    union all
    select a.id, -5::bigint, 'attempt.created'::text, a.created_at, null::text collate "C",
      (select v.purpose from postproof.verifications v where v.id = a.verification_id and v.purpose = 'notice'),
      null::text, null::text
    from postproof.verification_attempts a
    where (select true from postproof.events e where e.attempt_id = a.id and e.type = 'attempt.created' limit 1) is null
    union all
    select o.aggregate_id, -4::bigint, 'outbox.committed'::text, o.created_at, null, null, null, null
    from postproof.email_outbox o
    where (select true from postproof.events e where e.attempt_id = o.aggregate_id and e.type = 'outbox.committed' limit 1) is null
    union all
    select aggregate_id, -3::bigint, 'delivery.claimed'::text, first_try_at, null, null, null, first_route
    from postproof.email_outbox where first_try_at is not null
    union all
    select aggregate_id, -2::bigint, 'delivery.sent'::text, sent_at, null, null, nullif(first_reply, ''), first_route
    from postproof.email_outbox where first_reply is not null
    union all
    select id, -1::bigint, 'token.consumed'::text, confirmed_at, confirmed_correlation_id, confirmed_by, null, null
    from postproof.verification_attempts where confirmed_by is not null`);

/** Refusals overwrite the oldest of this many slots, so that no flood can grow their table. */
export const REFUSAL_SLOTS = 100_000;
export const refusalSlots = postproof.sequence("refusal_slots", { maxValue: REFUSAL_SLOTS, cycle: true });

export const refusals = postproof.table(
  "refusals",
  {
    slot: integer().primaryKey().default(sql`nextval('postproof.refusal_slots')`),
    at: writtenAt(),
    correlationId: identifier().notNull(),
    /** The problem's code. */
    reason: text().notNull(),
    /** The budget that was spent, or the fields that were wrong. */
    detail: text(),
    maskedEmail: text(),
    domain: identifier(),
    addressKey: digest(),
    userKey: digest(),
    verificationId: uuid(),
    ipDigest: identifier("caller_key"),
    app: owningApp(),
  },
  (refusal) => [
    index("refusals_by_correlation").on(refusal.correlationId),
    index("refusals_by_address").on(refusal.addressKey).where(sql`${refusal.addressKey} is not null`),
    index("refusals_by_domain").on(refusal.domain, refusal.at).where(sql`${refusal.domain} is not null`),
    index("refusals_by_user").on(refusal.userKey).where(sql`${refusal.userKey} is not null`),
    index("refusals_by_verification")
      .on(refusal.verificationId)
      .where(sql`${refusal.verificationId} is not null`),
  ],
);

export const counters = postproof.table(
  "tallies",
  {
    minute: instant().notNull(),
    name: identifier().notNull(),
    label: identifier().notNull(),
    count: bigint({ mode: "number" }).notNull(),
  },
  (row) => [primaryKey({ name: "tallies_pkey", columns: [row.minute, row.name, row.label] })],
);

/** The same for each app. They are kept apart, so that the view of all apps costs no more for many. */
export const appCounters = postproof.table(
  "tallies_by_app",
  {
    /** Empty for what the installation itself counts. */
    app: identifier().notNull(),
    minute: instant().notNull(),
    name: identifier().notNull(),
    label: identifier().notNull(),
    count: bigint({ mode: "number" }).notNull(),
  },
  (row) => [
    primaryKey({ name: "tallies_by_app_pkey", columns: [row.app, row.minute, row.name, row.label] }),
    index("tallies_by_app_by_minute").on(row.minute),
  ],
);

/** The sums of all counters ever, purged ones included. */
export const counterTotals = postproof.table(
  "tally_totals",
  {
    /** Empty for what the installation itself counts. */
    app: identifier().notNull().default(""),
    name: identifier().notNull(),
    label: identifier().notNull(),
    count: bigint({ mode: "number" }).notNull(),
  },
  (total) => [primaryKey({ name: "tally_totals_pkey", columns: [total.app, total.name, total.label] })],
);
