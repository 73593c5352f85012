import { sql } from "drizzle-orm";
import { check, index, integer, text, unique, uuid } from "drizzle-orm/pg-core";
import { WEBHOOK_STATUSES, WEBHOOK_TYPES } from "../../contract/states.ts";
import { instant, isOneOf, postproof, writtenAt } from "./columns.ts";
import { attempts } from "./verifications.ts";

/** The duty to tell the host app of one change. Each try builds the body from the verification's own row. */
export const webhookOutbox = postproof.table(
  "webhook_outbox",
  {
    /** The `webhook-id` of every try. */
    id: uuid().primaryKey().defaultRandom(),
    /** The attempt whose transition caused it, and whose history shows its tries. */
    attemptId: uuid()
      .notNull()
      .references(() => attempts.id, { onDelete: "cascade" }),
    type: text({ enum: WEBHOOK_TYPES }).notNull(),
    status: text({ enum: WEBHOOK_STATUSES }).notNull().default("pending"),
    /** Since it was last queued. */
    tries: integer().notNull().default(0),
    /** Only this claim may write the result. */
    leaseOwner: uuid(),
    /** Under a claim it is the lease's end, so the row of a worker that died comes due by itself. */
    nextTryAt: instant().defaultNow(),
    createdAt: writtenAt(),
    /** When it was written, or last sent again. */
    queuedAt: writtenAt(),
  },
  (row) => [
    unique("webhooks_one_per_attempt_and_type").on(row.attemptId, row.type),
    index("webhooks_by_next_try").on(row.nextTryAt).where(sql`${row.nextTryAt} is not null`),
    check("webhooks_type_is_known", isOneOf(row.type, WEBHOOK_TYPES)),
    check("webhooks_status_is_known", isOneOf(row.status, WEBHOOK_STATUSES)),
    check("webhooks_pending_has_next_try", sql`(${row.status} = 'pending') = (${row.nextTryAt} is not null)`),
  ],
);
