import { expect, test } from "vitest";
import { amazonBounce, bounceReason } from "./bounce-reason.ts";
import { queueIdOf } from "./smtp/queue-id.ts";

test.each([
  ["smtp;550-5.1.1 The account does not exist", undefined, "mailbox_unknown"],
  ["550 5.0.0 User unknown", undefined, "mailbox_unknown"],
  ["Test bounce details", "mailbox_unknown", "mailbox_unknown"],
  ["smtp; 550 5.7.1 Blocked", "mailbox_unknown", "recipient_refused"],
  ["550 Host 10.5.1.1 is listed", undefined, "recipient_refused"],
  ["554 4.4.7 Expired: 450 4.1.1 user unknown", undefined, "recipient_refused"],
  ["450 User unknown, try later", undefined, "recipient_refused"],
  ["452 4.2.2 over quota", undefined, "mailbox_full"],
  ["", undefined, "undetermined"],
  ["550 Go away", undefined, "undetermined"],
  ["550 Go away", "message_refused", "message_refused"],
  ["554 Message rejected", "mailbox_unknown", "undetermined"],
  ["550 Sorry, invalid address (ask the helpdesk)", undefined, "undetermined"],
  ["550 Sorry, invalid address (ask the helpdesk)", "mailbox_unknown", "mailbox_unknown"],
])("%s, called %s by the provider, is %s", (reply, verdict, reason) => {
  expect(bounceReason(reply, verdict)).toBe(reason);
});

const BOUNCES = [
  ["550 5.5.0 Requested action not taken: mailbox unavailable", "mailbox_unknown"],
  [
    "550 5.5.0 Requested action not taken: mailbox unavailable (S2017062302). [AB1.eur.outlook.example]",
    "mailbox_unknown",
  ],
  ["550 5.4.1 Recipient address rejected: Access denied", "mailbox_unknown"],
  ["552 1 Requested mail action aborted, mailbox not found", "mailbox_unknown"],
  ["554 delivery error: This user doesn't have a yahoo.com account", "mailbox_unknown"],
  ["550 5.4.4 Invalid domain", "mailbox_unknown"],
  ["550 #5.1.0 Address rejected.", "mailbox_unknown"],
  ["The domain exmaple.test was not found", "mailbox_unknown"],
  ["5.3.0 - Other mail system problem 550-'Unknown user jo@example.test'", "mailbox_unknown"],
  ["5.1.0 - Unknown address error 550-'Go away'", "undetermined"],
  ["5.1.1 (bad destination mailbox address) smtp;550 Rejected", "undetermined"],
  ["550 5.1.1 v@acme.test has sent to too many recipients this hour", "recipient_refused"],
  ["552 5.1.1 La boîte du destinataire est pleine", "mailbox_full"],
  ["552 5.1.1 Postilaatikko on täynnä", "undetermined"],
  ["550 5.1.1 <v@acme.test>: unauthorized sender", "sender_unregistered"],
  ["550 Your server is on our block list", "recipient_refused"],
  ["Listed at Spamhaus", "recipient_refused"],
  ["Ihr Server steht auf einer Sperrliste", "undetermined"],
  ["550 5.1.1 Unknown user, or refused by policy", "recipient_refused"],
  ["550 5.7.1 Recipient address rejected: Access denied", "recipient_refused"],
  ["550 5.1.8 Domain of sender address does not exist", "recipient_refused"],
  ["550 relay not permitted", "recipient_refused"],
  ["550 5.2.1 That account is disabled", "recipient_refused"],
  ["550 #5.1.0 Address rejected jo@example.test", "mailbox_unknown"],
  ["550 5.1.1 The user does not exist. See our anti-spam policy", "mailbox_unknown"],
  ["550 5.1.1 User unknown [ip=192.0.2.1]", "mailbox_unknown"],
  ["554 5.7.1 Recipient address rejected: this address does not exist", "mailbox_unknown"],
  ["550 User unknown, check your email address", "mailbox_unknown"],
  ["552 Quota exceeded for this recipient", "mailbox_full"],
  ["550 The message to this user has been deleted", "undetermined"],
  ["550 This account has been deleted", "mailbox_unknown"],
  ["550 User unknown 554 Error: no valid recipients", "mailbox_unknown"],
  [
    "550 Requested action not taken: mailbox unavailable invalid DNS MX or A/AAAA resource record",
    "undetermined",
  ],
  ["550-Verification failed for <v@acme.test>\n550 No Such User Here", "undetermined"],
  ["550 Reply-To domain does not exist", "undetermined"],
  ["550 Reverse lookup failed: host not found", "undetermined"],
  ["550 Your address was not found in the recipient's whitelist", "undetermined"],
  ["550 5.2.0 Cannot open mailbox: No such file or directory", "undetermined"],
  ["550 Unknown error delivering to user", "undetermined"],
  ["501 5.5.4 Invalid RCPT parameters", "undetermined"],
  ["550 Mailbox is currently unavailable", "undetermined"],
];

test.each(BOUNCES)("%s is %s, whether or not the provider calls it hard", (reply, reason) => {
  expect([bounceReason(reply), bounceReason(reply, "mailbox_unknown")]).toEqual([reason, reason]);
});

test.each([
  ["Undetermined", "Undetermined", "", "undetermined"],
  ["Permanent", "General", "Your server is on our block list", "recipient_refused"],
  ["Permanent", "General", "", "mailbox_unknown"],
  ["Permanent", "General", "smtp; 554 Refused as spam", "message_refused"],
  ["Permanent", "OnAccountSuppressionList", "smtp; 550 5.1.1 suppressed", "provider_suppressed"],
  ["Transient", "General", "", undefined],
])("a %s %s bounce with “%s” is %s", (type, subtype, reply, reason) => {
  expect(amazonBounce(type, subtype, reply).reason).toBe(reason);
});

test.each([
  ["250 2.0.0 Ok: queued as 4Xk9mZ1cQz", "4Xk9mZ1cQz"],
  [
    "250 Ok 0102018b5c3c0a4f-6d2f1c1e-0000-4000-8000-0123456789ab-000000",
    "0102018b5c3c0a4f-6d2f1c1e-0000-4000-8000-0123456789ab-000000",
  ],
  ["250 OK id=1tQx9Z-000Abc-2K", "1tQx9Z-000Abc-2K"],
  ["250 Ok: queued as someone@example.test", undefined],
  ["250 Great success", undefined],
])("the ID in “%s” is %s", (reply, id) => {
  expect(queueIdOf(reply)).toBe(id);
});
