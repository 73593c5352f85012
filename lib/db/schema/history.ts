import { sql } from "drizzle-orm";
import { bigint, index, integer, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { identifier, instant, owningApp, postproof, storedCorrelation, writtenAt } from "./columns.ts";
import { attempts } from "./verifications.ts";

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
      .on(event.correlationId, event.attemptId)
      .where(sql`${event.correlationId} is not null`),
  ],
);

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
    addressKey: identifier(),
    userKey: identifier(),
    verificationId: uuid(),
    callerKey: identifier(),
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
