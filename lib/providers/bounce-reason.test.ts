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
  ["452 4.2.2 Over quota", undefined, "mailbox_full"],
])("%s, called %s by the provider, is %s", (reply, verdict, reason) => {
  expect(bounceReason(reply, verdict)).toBe(reason);
});

test.each([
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
