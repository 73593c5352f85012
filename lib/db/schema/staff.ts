import { sql } from "drizzle-orm";
import { bigint, boolean, check, index, integer, text, unique } from "drizzle-orm/pg-core";
import { ROLES } from "../../contract/roles.ts";
import { identifier, instant, isOneOf, postproof, writtenAt } from "./columns.ts";

// But for the audit log, these are Better Auth's models under our names.

const stamps = () => ({ createdAt: writtenAt(), updatedAt: writtenAt() });

export const staff = postproof.table(
  "staff",
  {
    id: text().primaryKey(),
    name: text().notNull(),
    email: text().notNull().unique("staff_email_unique"),
    /** Whoever adds a person vouches for the address. OpenID Connect links only to such a one. */
    emailVerified: boolean().notNull().default(true),
    image: text(),
    role: text({ enum: ROLES }).notNull(),
    /** The only apps that they may see and act on. Null is all, future ones too. */
    apps: text().array(),
    /** How often their sign-in has been reset. */
    resets: integer().notNull().default(0),
    twoFactorEnabled: boolean().notNull().default(false),
    /** Of the one-time link that sets a password. */
    linkDigest: identifier().unique("staff_link_digest_unique"),
    linkExpiresAt: instant(),
    ...stamps(),
  },
  (person) => [
    check("staff_role_is_known", isOneOf(person.role, ROLES)),
    check("staff_link_is_whole", sql`(${person.linkDigest} is null) = (${person.linkExpiresAt} is null)`),
  ],
);

const owner = () =>
  text()
    .notNull()
    .references(() => staff.id, { onDelete: "cascade" });

export const staffSessions = postproof.table(
  "staff_sessions",
  {
    id: text().primaryKey(),
    userId: owner(),
    /** Useless without the server's secret, which signs the cookie. */
    token: text("session_token").notNull().unique("staff_sessions_token_unique"),
    expiresAt: instant().notNull(),
    ipAddress: text(),
    userAgent: text(),
    singleSignOn: boolean().notNull().default(false),
    ...stamps(),
  },
  (session) => [index("staff_sessions_by_user").on(session.userId)],
);

export const staffAccounts = postproof.table(
  "staff_accounts",
  {
    id: text().primaryKey(),
    userId: owner(),
    providerId: text().notNull(),
    accountId: text().notNull(),
    password: text(),
    accessToken: text(),
    refreshToken: text(),
    idToken: text(),
    accessTokenExpiresAt: instant(),
    refreshTokenExpiresAt: instant(),
    scope: text(),
    ...stamps(),
  },
  (account) => [
    unique("staff_accounts_one_per_subject").on(account.providerId, account.accountId),
    index("staff_accounts_by_user").on(account.userId),
  ],
);

export const staffChallenges = postproof.table(
  "staff_challenges",
  {
    id: text().primaryKey(),
    identifier: text().notNull(),
    value: text().notNull(),
    expiresAt: instant().notNull(),
    ...stamps(),
  },
  (challenge) => [index("staff_challenges_by_identifier").on(challenge.identifier)],
);

export const staffSecondFactors = postproof.table("staff_second_factors", {
  id: text().primaryKey(),
  userId: owner().unique("staff_second_factors_one_per_user"),
  /** Encrypted, as the backup codes are. */
  secret: text().notNull(),
  backupCodes: text().notNull(),
  verified: boolean().notNull().default(true),
  failedVerificationCount: integer().notNull().default(0),
  lockedUntil: instant(),
});

export const auditLog = postproof.table(
  "audit_log",
  {
    id: bigint({ mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    at: writtenAt(),
    /** No foreign key: the row outlives the person's access. */
    actor: text().notNull(),
    action: identifier().notNull(),
    target: text(),
    detail: text(),
    reason: text(),
    correlationId: text(),
    /** The apps that the entry tells about. Null is the whole installation. */
    apps: text().array(),
  },
  (row) => [
    index("audit_log_by_action").on(row.action, row.id),
    index("audit_log_by_actor").on(row.actor, row.id),
    index("audit_log_by_target").on(row.target, row.id),
    index("audit_log_by_time").on(row.at),
    index("audit_log_by_apps").using("gin", row.apps),
  ],
);
