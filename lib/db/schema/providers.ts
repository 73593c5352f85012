import { check, index, text, uuid } from "drizzle-orm/pg-core";
import { SUPPRESSION_REASONS } from "../../contract/states.ts";
import { digest, identifier, instant, isOneOf, postproof, writtenAt } from "./columns.ts";

/** Addresses that get no mail until `expiresAt`. */
export const suppressions = postproof.table(
  "suppressions",
  {
    addressKey: digest().primaryKey(),
    reason: text({ enum: SUPPRESSION_REASONS }).notNull(),
    /** Already scrubbed: the reply of the relay or the provider. */
    detail: text(),
    /** The attempt that caused it, which may have been purged since. Null where it was imported. */
    attemptId: uuid(),
    createdAt: writtenAt(),
    expiresAt: instant().notNull(),
  },
  (row) => [
    index("suppressions_by_expiry").on(row.expiresAt),
    check("suppressions_reason_is_known", isOneOf(row.reason, SUPPRESSION_REASONS)),
  ],
);

/** For a signature that does not cover its body: each is bound to the first body that it came with. */
export const reportTokens = postproof.table(
  "report_tokens",
  {
    tokenDigest: identifier().primaryKey(),
    bodyDigest: identifier().notNull(),
    expiresAt: instant().notNull(),
  },
  (row) => [index("report_tokens_by_expiry").on(row.expiresAt)],
);
