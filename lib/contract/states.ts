export const ATTEMPT_STATUSES = [
  "queued",
  "sending",
  "sent",
  "confirmed",
  "failed",
  "expired",
  "revoked",
] as const;
export type AttemptStatus = (typeof ATTEMPT_STATUSES)[number];

export const isFinal = (status: AttemptStatus) =>
  status === "confirmed" || status === "expired" || status === "revoked";

/** Each can still be confirmed: mail can arrive before `sent` is written, or after a send that looked failed. */
export const UNFINISHED = ATTEMPT_STATUSES.filter((status) => !isFinal(status));

/**
 * `open` covers pending and expired: time alone tells those apart, and a resend revives the latter.
 * A `notice` is never open, so nothing can prove, resend or end it, and no webhook tells of it.
 */
export const VERIFICATION_STATES = ["open", "verified", "cancelled", "replaced", "notice"] as const;
export type VerificationState = (typeof VERIFICATION_STATES)[number];

/** What the person may be told of their mail. */
export const MAIL_STATES = ["sending", "delayed", "sent", "undeliverable"] as const;
export type MailState = (typeof MAIL_STATES)[number];

export const PURPOSES = ["signup", "change", "reverify"] as const;
export type Purpose = (typeof PURPOSES)[number];

export const DEFAULT_PURPOSE = "signup";

/** What a mail is for. A `notice` tells the address that stood before of a `change`, and nobody can ask for one. */
export const MAIL_PURPOSES = [...PURPOSES, "notice"] as const;
export type MailPurpose = (typeof MAIL_PURPOSES)[number];

/** Whether we saw the proof of a user's address, or the host app vouched for it. */
export const USER_SOURCES = ["proven", "imported"] as const;
export type UserSource = (typeof USER_SOURCES)[number];

export const METHODS = ["link", "code", "both"] as const;
export type Method = (typeof METHODS)[number];

export const DEFAULT_METHOD: Method = "both";

export const OUTBOX_EVENT_TYPE = "email_verification_requested";

const DEFAULT_LIFETIME_SECONDS = 30 * 60;
export const defaultLifetimeOf = (purpose?: MailPurpose) =>
  purpose === "reverify" ? 10 * 60 : DEFAULT_LIFETIME_SECONDS;
export const MAX_LIFETIME_SECONDS = 24 * 3600;

export const WEBHOOK_TYPES = [
  "verification.verified",
  "verification.expired",
  "verification.undeliverable",
] as const;
export type WebhookType = (typeof WEBHOOK_TYPES)[number];

export const WEBHOOK_STATUSES = ["pending", "sent", "failed"] as const;

export const SUPPRESSION_REASONS = ["mailbox_unknown", "complaint"] as const;
export type SuppressionReason = (typeof SUPPRESSION_REASONS)[number];

export const MAIL_PROVIDERS = ["ses", "postmark", "sendgrid", "mailgun", "resend", "generic"] as const;
export type MailProvider = (typeof MAIL_PROVIDERS)[number];

export const REPORT_TYPES = [
  "provider.accepted",
  "provider.delivered",
  "provider.deferred",
  "provider.bounced",
  "provider.complained",
] as const;
export type ReportType = (typeof REPORT_TYPES)[number];

/** Only `mailbox_unknown` says that the address is dead. */
export const BOUNCE_REASONS = [
  "mailbox_unknown",
  "mailbox_full",
  "recipient_refused",
  "message_refused",
  "provider_suppressed",
  /** Apple's private relay takes mail only from senders that are registered with it. */
  "sender_unregistered",
  "undetermined",
] as const;
export type BounceReason = (typeof BOUNCE_REASONS)[number];

export const MAX_SEARCH_LENGTH = 1000;
