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

/** `open` covers pending and expired: time alone tells those apart, and a resend revives the latter. */
export const VERIFICATION_STATES = ["open", "verified", "cancelled", "replaced"] as const;
export type VerificationState = (typeof VERIFICATION_STATES)[number];

/** What the person may be told of their mail. */
export const MAIL_STATES = ["sending", "delayed", "sent", "undeliverable"] as const;
export type MailState = (typeof MAIL_STATES)[number];

export const METHODS = ["link", "code", "both"] as const;
export type Method = (typeof METHODS)[number];

export const DEFAULT_METHOD: Method = "both";

export const OUTBOX_EVENT_TYPE = "email_verification_requested";

export const DEFAULT_LIFETIME_SECONDS = 30 * 60;
export const MAX_LIFETIME_SECONDS = 24 * 3600;

export const WEBHOOK_TYPES = [
  "verification.verified",
  "verification.expired",
  "verification.undeliverable",
] as const;
export type WebhookType = (typeof WEBHOOK_TYPES)[number];

export const WEBHOOK_STATUSES = ["pending", "sent", "failed"] as const;
export type WebhookStatus = (typeof WEBHOOK_STATUSES)[number];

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
