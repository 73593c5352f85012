import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  check,
  index,
  integer,
  json,
  text,
  unique,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { correlationAsGiven } from "../../base/ids.ts";
import {
  ATTEMPT_STATUSES,
  DEFAULT_PURPOSE,
  MAIL_PURPOSES,
  MAX_LIFETIME_SECONDS,
  METHODS,
  VERIFICATION_STATES,
} from "../../contract/states.ts";
import {
  digest,
  hashed,
  identifier,
  instant,
  isOneOf,
  owningApp,
  postproof,
  storedCorrelation,
  writtenAt,
} from "./columns.ts";

export const users = postproof.table(
  "users",
  {
    id: bigint({ mode: "bigint" }).primaryKey().generatedAlwaysAsIdentity(),
    key: digest().notNull().unique("users_key_unique"),
    /** The host app's `user_id`; null where the address itself is the user. */
    externalId: text(),
    verifiedEmail: text(),
    verifiedAddressKey: digest(),
    verifiedAt: instant(),
    /** When the host app last set the address itself. A later `verifiedAt` is that of a proof of our own. */
    importedAt: instant(),
    // Indexed in place of `verifiedAddressKey`, so that a first proof changes no indexed column (a HOT update).
    importedAddressKey: digest().generatedAlwaysAs(
      sql`case when imported_at is not null then verified_address_key end`,
    ),
    createdAt: writtenAt(),
  },
  (user) => [
    index("users_by_imported_address")
      .on(user.importedAddressKey)
      .where(sql`${user.importedAddressKey} is not null`),
    check(
      "users_proof_is_whole",
      sql`num_nulls(${user.verifiedEmail}, ${user.verifiedAddressKey}, ${user.verifiedAt}) in (0, 3)`,
    ),
  ],
);

const owningUser = () =>
  bigint({ mode: "bigint" })
    .notNull()
    .references(() => users.id, { onDelete: "cascade" });

export const verifications = postproof.table(
  "verifications",
  {
    id: uuid().primaryKey(),
    userId: owningUser(),
    app: owningApp(),
    email: text().notNull(),
    addressKey: digest().notNull(),
    domain: identifier().notNull(),
    state: text({ enum: VERIFICATION_STATES }).notNull().default("open"),
    purpose: text({ enum: MAIL_PURPOSES }).notNull().default(DEFAULT_PURPOSE),
    /** The host app's words for what the person agrees to. Only mail and pages show them. */
    action: text(),
    /** What a notice says that the address has become. */
    maskedNewEmail: text(),
    method: text({ enum: METHODS }).notNull(),
    lifetimeSeconds: integer().notNull(),
    begunWithKey: boolean().notNull(),
    locale: text("requested_locale"),
    redirectUrl: text(),
    metadata: json("host_metadata").$type<Record<string, unknown>>(),
    createdAt: writtenAt(),
    /** When it left `open`: for a verified one, the time of the proof. */
    closedAt: instant(),
  },
  (row) => [
    index("verifications_by_user").on(row.userId),
    index("verifications_by_app").on(hashed(row.app), row.createdAt),
    index("verifications_by_address").on(row.addressKey),
    index("verifications_by_domain").on(hashed(row.domain), row.createdAt),
    check("verifications_state_is_known", isOneOf(row.state, VERIFICATION_STATES)),
    check("verifications_purpose_is_known", isOneOf(row.purpose, MAIL_PURPOSES)),
    check(
      "verifications_notice_is_whole",
      sql`(${row.purpose} = 'notice') = (${row.state} = 'notice') and (${row.purpose} = 'notice') = (${row.maskedNewEmail} is not null)`,
    ),
    check("verifications_method_is_known", isOneOf(row.method, METHODS)),
    check("verifications_closed_has_time", sql`(${row.state} = 'open') = (${row.closedAt} is null)`),
    check(
      "verifications_lifetime_in_range",
      sql`${row.lifetimeSeconds} between 1 and ${sql.raw(String(MAX_LIFETIME_SECONDS))}`,
    ),
  ],
);

/** An SQL expression: a request ID as its index holds it, in half the room. Compare both sides so. */
export const bitsOfRequestId = (requestId: string) => `(substr(${requestId}, 5)::uuid)`;

/** An SQL condition: the attempt's request ID begins so. */
export function requestIdBegins(start: string) {
  const padded = (digit: "0" | "f") => bitsOfRequestId(`rpad(${start}, 36, '${digit}')`);
  return `${bitsOfRequestId("request_id")} between ${padded("0")} and ${padded("f")}`;
}

// An index costs each attempt three entries, so these two hold only the attempts that their IDs cannot locate: those
// of release 0.1.0, and those whose correlation ID is no fresh version 7 UUID. See `newRequestId` and `newAttemptId`.
const NEEDS_TOKEN_INDEX = "substr(request_id, 5, 8) <> left(token_digest::text, 8)";
export const NEEDS_CORRELATION_INDEX = `not starts_with(${correlationAsGiven("correlation_id")}, left(id::text, 13))`;

/** SQL that selects the attempt whose token has this digest. */
export const attemptOfToken = (digest: string) => `
  select * from postproof.verification_attempts
  where token_digest = ${digest} and ${requestIdBegins(`'req_' || left(${digest}::text, 8)`)}
  union all
  select * from postproof.verification_attempts where token_digest = ${digest} and ${NEEDS_TOKEN_INDEX}`;

export const attempts = postproof.table(
  "verification_attempts",
  {
    id: uuid().primaryKey(),
    verificationId: uuid()
      .notNull()
      .references(() => verifications.id, { onDelete: "cascade" }),
    // Copied from the verification, for the idempotency constraint and the user's lock. No index finds all of a user's.
    userId: bigint({ mode: "bigint" }).notNull(),
    attemptNumber: integer().notNull(),
    requestId: identifier().notNull(),
    correlationId: storedCorrelation().notNull(),
    /** A digest, since callers put addresses into their keys. */
    idempotencyKey: digest(),
    /** A digest of what was asked, to tell a repeat from a reused key. */
    fingerprint: digest(),
    /** Which of the address's mail budgets it spent. Null where a success has none to give back. */
    askedWithKey: boolean(),
    seed: digest(),
    tokenDigest: digest().notNull(),
    codeDigest: digest(),
    status: text({ enum: ATTEMPT_STATUSES }).notNull().default("queued"),
    /** Why it failed, was revoked, or waits for another try. */
    reason: text(),
    providerMessageId: identifier(),
    createdAt: writtenAt(),
    expiresAt: instant().notNull(),
    confirmedAt: instant(),
    confirmedBy: text({ enum: ["link", "code"] }),
    /** That of the confirming call. Null where it is the attempt's own. */
    confirmedCorrelationId: storedCorrelation(),
    // Indexes hold these two in place of `status` and `expiresAt`. A claim changes neither, so PostgreSQL can write it
    // without a new entry in every index (a HOT update). And no write that names a status is planned through them.
    listedStatus: text({ enum: ATTEMPT_STATUSES })
      .notNull()
      .generatedAlwaysAs(sql`case status when 'sending' then 'queued' else status end`),
    /** Set while mail that left, or may have, is unused. */
    expiryDueAt: instant().generatedAlwaysAs(
      sql`case when status = 'sent' or (status = 'failed' and reason = 'outcome_unknown') then expires_at end`,
    ),
  },
  (row) => [
    uniqueIndex("attempts_by_request_id").on(sql.raw(bitsOfRequestId("request_id"))),
    uniqueIndex("attempts_one_per_idempotency_key")
      .on(row.userId, row.idempotencyKey)
      .where(sql`${row.idempotencyKey} is not null`),
    unique("attempts_numbered_once").on(row.verificationId, row.attemptNumber),
    uniqueIndex("attempts_by_token").on(row.tokenDigest).where(sql.raw(NEEDS_TOKEN_INDEX)),
    index("attempts_by_correlation")
      .on(hashed(row.correlationId), row.createdAt)
      .where(sql.raw(NEEDS_CORRELATION_INDEX)),
    index("attempts_by_confirmed_correlation")
      .on(hashed(row.confirmedCorrelationId), row.id)
      .where(sql`${row.confirmedCorrelationId} is not null`),
    index("attempts_by_expiry").on(row.expiryDueAt).where(sql`${row.expiryDueAt} is not null`),
    index("attempts_by_status").on(hashed(row.listedStatus), row.createdAt),
    // For a search by domain and time, since the index by domain knows only when a verification began.
    index("attempts_resent").on(row.createdAt).where(sql`${row.attemptNumber} > 1`),
    index("attempts_by_provider_message")
      .on(row.providerMessageId)
      .where(sql`${row.providerMessageId} is not null`),
    check("attempts_status_is_known", isOneOf(row.status, ATTEMPT_STATUSES)),
    check(
      "attempts_seed_only_in_delivery",
      sql`(${row.seed} is not null) = (${row.status} in ('queued', 'sending'))`,
    ),
    check(
      "attempts_confirmed_has_time",
      sql`(${row.confirmedAt} is not null) = (${row.status} = 'confirmed')`,
    ),
    check(
      "attempts_ending_has_reason",
      sql`${row.reason} is not null or ${row.status} not in ('failed', 'revoked')`,
    ),
    check(
      "attempts_key_has_fingerprint",
      sql`(${row.idempotencyKey} is null) = (${row.fingerprint} is null)`,
    ),
  ],
);
