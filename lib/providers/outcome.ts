import type { REFUSALS_OF_US } from "../contract/route-reasons.ts";
import { faultOfUsIn, readReply } from "./replies/read.ts";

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
  /** This route cannot take the address, and another may. */
  | "smtputf8_unsupported"
  | "secret_missing"
  | "lease_lost"
  | "internal_error";

export type FailureReason =
  | "mailbox_unknown"
  | "mailbox_full"
  | "recipient_refused"
  | "message_refused"
  | "smtputf8_unsupported"
  /** The provider keeps the address on a suppression list of its own. */
  | "provider_suppressed";

/** How one try ended. After `retry` and `failed`, the relay certainly did not take the mail. */
export type Outcome = { detail?: string } & (
  | { kind: "sent"; providerMessageId?: string }
  | {
      kind: "retry";
      reason: RetryReason;
      retryAfterSeconds?: number;
      /** A deferral that says nothing of the recipient, as from a relay whose disk is full. */
      mayBeOfRoute?: boolean;
    }
  | { kind: "failed"; reason: FailureReason }
  | { kind: "uncertain"; reason: "no_reply" | "worker_lost"; retryAfterSeconds?: number }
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

const SIGN_IN_CODES = new Set([530, 534, 535, 538]);

/** The reason of a refusal that came before the relay knew the recipient, or with which it hangs up. */
function refusalOfUs({ code, command = "", response = "", responseCode = 0 }: SmtpError): RetryReason {
  if (code === "ETLS") return "relay_tls";
  const named = faultOfUsIn(response);
  if (code === "EAUTH") return responseCode < 500 && named ? named : "relay_auth";
  if (named) return named;
  if (SIGN_IN_CODES.has(responseCode)) return "relay_auth";
  if (/^(EHLO|HELO)$/.test(command)) return "relay_greeting";
  if (responseCode < 500) return "relay_error";
  return command === "MAIL FROM" ? "sender_refused" : "relay_denied";
}

function outcomeOfRefusal(error: SmtpError, stage: Stage): Extract<Outcome, { kind: "retry" | "failed" }> {
  const { command, response = "", responseCode = 0 } = error;
  if (
    stage === "connecting" ||
    command === "MAIL FROM" ||
    responseCode === 421 ||
    SIGN_IN_CODES.has(responseCode)
  ) {
    return { kind: "retry", reason: refusalOfUs(error) };
  }
  const reading = readReply(response, command === "RCPT TO" ? "recipient" : "message");
  const { cause } = reading;
  const isTemporary = responseCode < 500 || reading.isTemporary;
  const deferred = {
    kind: "retry",
    reason: "deferred",
    ...(!reading.mentionsRecipient && { mayBeOfRoute: true }),
  } as const;
  switch (cause) {
    case undefined:
    case "policy":
    case "sender_unregistered":
      return isTemporary ? deferred : { kind: "retry", reason: "refusal_unclear" };
    case "mailbox_full":
      return isTemporary ? { kind: "retry", reason: cause } : { kind: "failed", reason: cause };
    case "mailbox_unknown":
    case "recipient_refused":
    case "message_refused":
      return isTemporary ? deferred : { kind: "failed", reason: cause };
    default:
      return { kind: "retry", reason: cause };
  }
}

/** Mail fails only on evidence about its own recipient or message. Every other refusal is retried. */
export function outcomeOfError(error: SmtpError, stage: Stage): Outcome {
  const { code, response = "", responseCode = 0 } = error;
  const detail = response || error.message;
  const retry = (reason: RetryReason): Outcome => ({ kind: "retry", reason, detail });

  if (responseCode >= 400 && responseCode <= 599) return { ...outcomeOfRefusal(error, stage), detail };
  if (stage === "handed_over") return { kind: "uncertain", reason: "no_reply", detail };
  if (stage === "envelope") return retry("connection_lost");
  if (code === "EAUTH") return retry("relay_auth");
  return retry(
    code === "ETLS" || /certificate|SSL|TLS/.test(error.message) ? "relay_tls" : "relay_unreachable",
  );
}
