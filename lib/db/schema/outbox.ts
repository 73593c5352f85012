import { sql } from "drizzle-orm";
import { boolean, check, index, integer, jsonb, text, unique, uuid } from "drizzle-orm/pg-core";
import { OUTBOX_EVENT_TYPE } from "../../contract/states.ts";
import { instant, isOneOf, postproof, writtenAt } from "./columns.ts";
import { attempts } from "./verifications.ts";

export const outbox = postproof.table(
  "email_outbox",
  {
    /** Also the ID of the row's job, and the left half of its Message-ID. */
    id: uuid().primaryKey(),
    eventType: text().notNull(),
    aggregateId: uuid()
      .notNull()
      .references(() => attempts.id, { onDelete: "cascade" }),
    payload: jsonb().$type<{ attempt_id: string }>().notNull(),
    bulk: boolean().notNull().default(false),
    /** The span of the request, where tracing is on. */
    traceparent: text(),
    leaseOwner: uuid(),
    leaseUntil: instant(),
    tries: integer().notNull().default(0),
    uncertainTries: integer().notNull().default(0),
    /** Set under a live claim: whatever comes of this try, there is no other. */
    lastTry: boolean().notNull().default(false),
    createdAt: writtenAt(),
    sentAt: instant(),
  },
  (row) => [
    unique("outbox_one_per_attempt").on(row.aggregateId, row.eventType),
    index("outbox_by_lease").on(row.leaseUntil).where(sql`${row.leaseUntil} is not null`),
    check("outbox_event_type_is_known", isOneOf(row.eventType, [OUTBOX_EVENT_TYPE])),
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
