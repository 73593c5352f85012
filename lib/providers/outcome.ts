import type { REFUSALS_OF_US } from "../contract/route-reasons.ts";

export type RetryReason =
  | (typeof REFUSALS_OF_US)[number]
  /** A 5xx of which we cannot tell whether it is about us or about the mail. */
  | "refusal_unclear"
  /** The connection broke before the mail was handed over. */
  | "connection_lost"
  /** The relay did not answer for this recipient in time. */
  | "recipient_stalled"
  /** A 4xx for this recipient. */
  | "deferred"
  | "mailbox_full"
  | "secret_missing"
  | "lease_lost"
  | "internal_error";

type FailureReason =
  "mailbox_unknown" | "mailbox_full" | "recipient_refused" | "message_refused" | "smtputf8_unsupported";

/** How one try ended. After `retry` and `failed`, the relay certainly did not take the mail. */
export type Outcome = { detail?: string } & (
  | { kind: "sent"; providerMessageId?: string }
  | { kind: "retry"; reason: RetryReason; retryAfterSeconds?: number }
  | { kind: "failed"; reason: FailureReason }
  | { kind: "uncertain"; reason: "no_reply" | "worker_lost" }
);

/** How far a try got: `handed_over` begins when the first byte of the message may have left. */
export type Stage = "connecting" | "envelope" | "handed_over";

/** The fields of nodemailer's errors that matter here. */
export type SmtpError = {
  message: string;
  code?: string;
  command?: string;
  response?: string;
  responseCode?: number;
};

// Many relays hold these two back until RCPT, though they are about us and not about the recipient.
const ABOUT_SIGN_IN =
  /^53[0458]|authentication (is )?required|not authenticated|relay(ing)? (access )?denied/i;
const ABOUT_SENDER =
  /\b5\.1\.[78]\b|sender (address )?(rejected|verify failed)|sender identity|is not verified/i;

const ENHANCED_CODE = /^\d{3}[ -]#?(5\.\d{1,3}\.\d{1,3})\b/;
const NO_SUCH_MAILBOX = new Set(["5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10"]);
const SAYS_NO_SUCH_MAILBOX =
  /(user|mailbox|recipient) (unknown|not found)|unknown (user|recipient)|no such (user|mailbox)/i;

/** Why a recipient's server refuses for good. Only `mailbox_unknown` says that the address is dead. */
export function reasonOfRefusal(reply: string) {
  const enhanced = ENHANCED_CODE.exec(reply)?.[1];
  if (enhanced === "5.2.2" || (!enhanced && reply.startsWith("552"))) return "mailbox_full";
  const isUnknown = enhanced ? NO_SUCH_MAILBOX.has(enhanced) : SAYS_NO_SUCH_MAILBOX.test(reply);
  return isUnknown ? "mailbox_unknown" : "recipient_refused";
}

export function outcomeOfError(error: SmtpError, stage: Stage): Outcome {
  const { code, command, response = "", responseCode = 0 } = error;
  const detail = response || error.message;
  const retry = (reason: RetryReason): Outcome => ({ kind: "retry", reason, detail });

  if (stage === "connecting") {
    if (code === "EAUTH") return retry("relay_auth");
    return retry(
      code === "ETLS" || /certificate|SSL|TLS/.test(error.message) ? "relay_tls" : "relay_unreachable",
    );
  }
  if (responseCode < 400 || responseCode > 599) {
    return stage === "handed_over"
      ? { kind: "uncertain", reason: "no_reply", detail }
      : retry("connection_lost");
  }
  if (responseCode < 500) return retry("deferred");
  if (ABOUT_SIGN_IN.test(response)) return retry("relay_auth");
  if (command === "MAIL FROM" || ABOUT_SENDER.test(response)) return retry("sender_refused");
  const reason = reasonOfRefusal(response);
  const isAboutMessage = command !== "RCPT TO" && reason === "recipient_refused";
  return { kind: "failed", reason: isAboutMessage ? "message_refused" : reason, detail };
}
