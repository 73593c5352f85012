import { sql } from "drizzle-orm";
import {
  boolean,
  check,
  index,
  jsonb,
  primaryKey,
  smallint,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { OUTBOX_EVENT_TYPE } from "../../contract/states.ts";
import { instant, postproof, writtenAt } from "./columns.ts";
import { attempts } from "./verifications.ts";

export const outboxEventType = postproof.enum("outbox_event_type", [OUTBOX_EVENT_TYPE]);

export const outbox = postproof.table(
  "email_outbox",
  {
    /** Also the ID of the row's job, and the left half of its Message-ID. It is the attempt's, but in rows of release 0.1.0. */
    id: uuid().notNull(),
    eventType: outboxEventType().notNull(),
    aggregateId: uuid()
      .notNull()
      .references(() => attempts.id, { onDelete: "cascade" }),
    payload: jsonb().$type<{ attempt_id: string }>().notNull(),
    bulk: boolean().notNull().default(false),
    /** The span of the request, where tracing is on. */
    traceparent: text(),
    leaseOwner: uuid(),
    leaseUntil: instant(),
    tries: smallint().notNull().default(0),
    uncertainTries: smallint().notNull().default(0),
    /** Set under a live claim: whatever comes of this try, there is no other. */
    lastTry: boolean().notNull().default(false),
    createdAt: writtenAt(),
    sentAt: instant(),
    // Most mail has one try, which `history` tells from these. Later tries are stored as events.
    firstTryAt: instant(),
    firstRoute: text(),
    /** Already scrubbed. Null unless the route took the mail on the first try. */
    firstReply: text(),
  },
  (row) => [
    primaryKey({ name: "outbox_one_per_attempt", columns: [row.aggregateId, row.eventType] }),
    uniqueIndex("outbox_by_own_id").on(row.id).where(sql`id <> aggregate_id`),
    index("outbox_by_lease").on(row.leaseUntil).where(sql`${row.leaseUntil} is not null`),
    check(
      "outbox_payload_is_id_alone",
      sql`${row.payload} = jsonb_build_object('attempt_id', ${row.aggregateId})`,
    ),
    check("outbox_lease_is_whole", sql`(${row.leaseOwner} is null) = (${row.leaseUntil} is null)`),
    check(
      "outbox_sent_after_a_try",
      sql`${row.sentAt} is null or (${row.tries} > 0 and ${row.leaseOwner} is null)`,
    ),
    check("outbox_uncertain_within_tries", sql`${row.uncertainTries} between 0 and least(${row.tries}, 3)`),
  ],
);

/** An SQL expression: the ID of the attempt whose outbox row has this ID. */
export const attemptOfOutboxRow = (id: string) => `coalesce(
  (select aggregate_id from postproof.email_outbox where aggregate_id = ${id} and id = aggregate_id),
  (select aggregate_id from postproof.email_outbox where id = ${id} and id <> aggregate_id))`;
