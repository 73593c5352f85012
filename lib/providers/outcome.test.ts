import { expect, test } from "vitest";
import { outcomeOfError } from "./outcome.ts";

const STEPS = {
  connect: ["CONN", "connecting"],
  EHLO: ["EHLO", "connecting"],
  AUTH: ["AUTH PLAIN", "connecting", "EAUTH"],
  MAIL: ["MAIL FROM", "envelope"],
  RCPT: ["RCPT TO", "envelope"],
  DATA: ["DATA", "envelope"],
  dot: ["DATA", "handed_over"],
};

function outcomeAt(step, response) {
  const [command, stage, code] = STEPS[step];
  const responseCode = Number(response.slice(0, 3));
  return outcomeOfError({ message: "Refused", code, command, response, responseCode }, stage);
}

const ABOUT_US = [
  ["550 5.4.5 Daily user sending limit exceeded", "relay_quota"],
  [
    "550 5.1.90 Your message can't be sent: you have reached your daily limit for message recipients",
    "relay_quota",
  ],
  ["554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException", "relay_quota"],
  ["550 5.1.1 jo@acme.test has sent to too many recipients this hour", "relay_quota"],
  ["454 Throttling failure: Daily message quota exceeded", "relay_quota"],
  ["550 Too many requests. You can only make 2 requests per second.", "relay_rate"],
  ["554 Your account is on probation and will be enabled in 300 seconds", "relay_rate"],
  ["454 Throttling failure: Maximum sending rate exceeded", "relay_rate"],
  [
    "554 Access denied: User `arn:aws:iam::1:user/a' is not authorized to perform ses:SendRawEmail",
    "relay_account",
  ],
  ["554 Message rejected: Sending paused for this account.", "relay_account"],
  ["554 5.2.252 SendAsDenied", "sender_refused"],
  ["550 5.1.0 <v@acme.test>: Sender address rejected: User unknown", "sender_refused"],
  ["554 Message rejected: Email address is not verified.", "sender_refused"],
  ["550 5.1.2 Relay not allowed.", "relay_denied"],
  ["550 relay not permitted", "relay_denied"],
  ["550 5.7.54 Unable to relay recipient", "relay_denied"],
  ["554 5.7.1 Client host rejected: Access denied", "relay_denied"],
  ["504 5.5.2 Helo command rejected", "relay_greeting"],
  ["535 5.7.139", "relay_auth"],
  ["530 5.7.0 Must issue a STARTTLS command first", "relay_tls"],
  ["535 5.7.139 Authentication unsuccessful, basic authentication is disabled", "relay_auth"],
];

test.each(ABOUT_US)("%s is %s at any step", (reply, reason) => {
  for (const step of ["connect", "EHLO", "MAIL", "RCPT", "DATA", "dot"]) {
    expect(outcomeAt(step, reply), step).toMatchObject({ kind: "retry", reason, detail: reply });
  }
});

test.each([
  ["connect", "554 No service", "retry", "relay_denied"],
  ["connect", "421 Too many connections", "retry", "relay_rate"],
  ["EHLO", "421 4.7.0 Try again later", "retry", "relay_greeting"],
  ["AUTH", "535 5.7.139", "retry", "relay_auth"],
  ["MAIL", "550 5.1.1 No such user", "retry", "sender_refused"],
  ["MAIL", "451 4.3.0 Try again later", "retry", "relay_error"],
  ["RCPT", "421 4.2.2 Mailbox full", "retry", "relay_error"],
  ["RCPT", "452 4.2.2 over quota", "retry", "mailbox_full"],
  ["RCPT", "450 4.2.0 Client host rejected: Greylisted", "retry", "deferred"],
  ["RCPT", "450 4.1.1 User unknown", "retry", "deferred"],
  ["RCPT", "450 4.2.1 That user is receiving mail at a rate over the limit", "retry", "deferred"],
  ["RCPT", "451 4.7.1 Too many messages to this recipient", "retry", "deferred"],
  ["RCPT", "451 Rate limit exceeded for destination domain", "retry", "deferred"],
  [
    "RCPT",
    "554 5.7.1 <jo@example.test>: Recipient address rejected: Invalid license",
    "retry",
    "refusal_unclear",
  ],
  ["RCPT", "550 Recipient address rejected: Unknown SASL user", "retry", "refusal_unclear"],
  ["RCPT", "550 Authenticated user not found", "retry", "refusal_unclear"],
  ["dot", "550 5.7.501 Service unavailable. Spam abuse detected from IP range", "retry", "refusal_unclear"],
  ["dot", "554 5.7.1 Domain suspended for spam complaints", "retry", "refusal_unclear"],
  ["dot", "554 5.7.1 Virus scanner failed", "retry", "refusal_unclear"],
  ["RCPT", "550 5.7.1", "retry", "refusal_unclear"],
  ["RCPT", "550 5.7.1 Blocked by policy", "retry", "refusal_unclear"],
  ["RCPT", "550 Go away", "retry", "refusal_unclear"],
  ["RCPT", "552 Nope", "retry", "refusal_unclear"],
  ["RCPT", "550 5.1.1 Lähetysraja on ylitetty", "retry", "refusal_unclear"],
  ["RCPT", "550 5.4.1 Recipient address rejected: Access denied", "retry", "refusal_unclear"],
  ["RCPT", "550 Quota exceeded", "retry", "refusal_unclear"],
  ["RCPT", "554 5.7.1 Looks like spam", "retry", "refusal_unclear"],
  ["RCPT", "554 5.2.2 Tageslimit erreicht", "retry", "refusal_unclear"],
  ["RCPT", "550 5.1.1 Your user does not exist", "retry", "refusal_unclear"],
  ["RCPT", "550 Account not found", "retry", "refusal_unclear"],
  ["RCPT", "552 5.2.2 Sender mailbox is full", "retry", "refusal_unclear"],
  ["RCPT", "550 Recipient quota exceeded", "retry", "refusal_unclear"],
  ["RCPT", "550 5.2.1 Your mailbox is suspended", "retry", "refusal_unclear"],
  ["dot", "554 Spam score too high, account flagged", "retry", "refusal_unclear"],
  ["RCPT", "550 User is suspended", "retry", "refusal_unclear"],
  ["RCPT", "550 5.5.0 Requested action not taken: mailbox unavailable", "retry", "refusal_unclear"],
  ["RCPT", "550 Too many unknown recipients", "retry", "relay_quota"],
  ["dot", "554 5.7.1 You have been sending spam", "retry", "refusal_unclear"],
  ["RCPT", "550 Recipient address is on the block list", "failed", "recipient_refused"],
  ["RCPT", "550 5.1.2 Recipient address rejected: Domain not found", "failed", "mailbox_unknown"],
  ["RCPT", "550 5.1.1", "failed", "mailbox_unknown"],
  ["RCPT", "550 5.1.1 <jo@example.test> is unknown", "failed", "mailbox_unknown"],
  [
    "RCPT",
    "550 5.1.1 Recipient address rejected: User unknown in relay recipient table",
    "failed",
    "mailbox_unknown",
  ],
  ["RCPT", "550 5.7.1 No such user!", "failed", "mailbox_unknown"],
  ["RCPT", "552 5.2.2 Over quota", "failed", "mailbox_full"],
  ["RCPT", "550 5.2.1 This mailbox is disabled", "failed", "recipient_refused"],
  ["dot", "554 Transaction failed: Invalid domain name", "retry", "refusal_unclear"],
  ["dot", "554 5.7.1 Looks like spam", "failed", "message_refused"],
  ["dot", "552 5.3.4 Message too big", "failed", "message_refused"],
])("at %s, %s is %s: %s", (step, reply, kind, reason) => {
  expect(outcomeAt(step, reply)).toEqual({ kind, reason, detail: reply });
});

test.each(["451 4.3.0 Error: queue file write error", "451 Temporary service failure"])(
  "%s may be a fault of the route",
  (reply) => expect(outcomeAt("dot", reply)).toMatchObject({ reason: "deferred", mayBeOfRoute: true }),
);

test("no words of a reply set the pause of a route, which one recipient could then stop for hours", () => {
  expect(
    outcomeAt("RCPT", "451 Rate limit exceeded, try again in 4 hours").retryAfterSeconds,
  ).toBeUndefined();
});
