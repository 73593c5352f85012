import { expect, test } from "vitest";
import { ROUTE_REASONS } from "../../contract/route-reasons.ts";
import { diagnose } from "./diagnose.ts";

const NOW = { verificationState: "open", anyWorkerIsLive: true };
const BLAMES_THE_PERSON = /spelling|your mail(box| provider| administrator)|does not exist/i;

const event = (type, route = null, reason = null, detail = null) => ({ type, route, reason, detail });
const resting = (name, reason) => ({ name, rest: { reason, detail: "550 No" } });
const waiting = (routes, ...events) =>
  diagnose({ status: "queued", reason: events.at(-1)?.reason ?? null, events }, NOW, routes);
const ended = (status, reason, ...events) => diagnose({ status, reason, events }, NOW, []);

test.each(ROUTE_REASONS)(
  "a rest for %s is our fault while no other route takes mail, and only then",
  (reason) => {
    const rests = resting("default", reason);
    const refused = event("delivery.retried", "default", reason);
    for (const events of [[], [refused], [event("delivery.retried", "default", "mailbox_full")]]) {
      const held = waiting([rests, resting("backup", "relay_auth")], ...events);
      expect(held.code).toMatch(/^relay_/);
      expect(held.explanation).toMatch(/The route default rests.*The route backup rests.*550 No/);
      expect(held.reply).toContain("on our side");
      expect(held.reply).not.toMatch(BLAMES_THE_PERSON);
    }
    for (const events of [[], [refused]]) {
      expect(waiting([rests, { name: "backup" }], ...events)).toMatchObject({
        code: "waiting",
        severity: "pending",
        explanation: expect.stringContaining("Mail goes by the route backup"),
      });
    }
    expect(waiting([{ name: "default" }], refused).severity).toBe("warning");
  },
);

test.each([
  ["deferred", "greylisted"],
  ["mailbox_full", "mailbox_full"],
  ["recipient_stalled", "recipient_stalled"],
  ["refusal_unclear", "refusal_unclear"],
  ["connection_lost", "connection_lost"],
  ["relay_account", "waiting"],
])("mail that waits as %s on a route in service is %s, and is said to be tried again", (reason, code) => {
  expect(
    waiting([{ name: "default" }], event("delivery.retried", "default", reason, "An answer")),
  ).toMatchObject({
    code,
    severity: "warning",
    explanation: expect.stringMatching(/tried again by itself.*An answer/),
  });
});

test.each([
  ["mailbox_unknown", "mailbox_unknown", /check the spelling/],
  ["mailbox_full", "mailbox_full", /make room/],
  ["recipient_refused", "mail_refused", /Read the server's reply/],
  ["message_refused", "mail_refused", /Read the server's reply/],
  ["smtputf8_unsupported", "address_unsupported", /SMTPUTF8/],
  ["provider_suppressed", "mail_refused", /off that list at the provider/],
  ["waited_too_long", "gave_up", /mail leaves again/],
  ["too_many_tries", "gave_up", /the last answer/],
  ["outcome_unknown", "outcome_uncertain", /If nothing came/],
  ["of_a_later_release", "gave_up", /reason in the timeline/],
])("mail that failed as %s is %s, with the advice %s", (reason, code, advice) => {
  expect(ended("failed", reason, event("delivery.failed", "default", reason, "An answer"))).toMatchObject({
    code,
    explanation: expect.stringContaining("An answer"),
    next_step: expect.stringMatching(advice),
  });
});

test("mail that was given up with no try says so", () => {
  const failure = event("delivery.failed", null, "waited_too_long");
  const explain = (...events) => ended("failed", "waited_too_long", ...events, failure).explanation;
  expect(explain()).toContain("never offered");
  expect(explain(event("delivery.retried", "default", "deferred"))).not.toContain("never offered");
});

test("an uncertain try outweighs a later refusal, and its link is not promised once it has expired", () => {
  const events = [
    event("delivery.uncertain", "default", "no_reply"),
    event("delivery.failed", "backup", "mailbox_unknown", "550 No such user"),
  ];
  expect(ended("failed", "outcome_unknown", ...events)).toMatchObject({
    code: "outcome_uncertain",
    explanation: expect.stringMatching(/link and code work.*mailbox_unknown.*550 No such user/),
  });
  const expired = ended("expired", "unused", ...events);
  expect(expired.code).toBe("outcome_uncertain");
  expect(expired.explanation + expired.reply).not.toContain("work");
});

test.each([
  ["mailbox_unknown", "550 5.1.1 No such user", "bounced_later", true],
  ["mailbox_full", "552 5.2.2 Over quota", "bounced_later", true],
  ["provider_suppressed", null, "bounced_later", false],
  ["undetermined", null, "bounced_later", false],
  ["message_refused", "554 5.7.1 Looks like spam", "bounced_later", false],
  [
    "recipient_refused",
    "554 5.7.1 Client host [192.0.2.1] blocked using a block list",
    "sender_blocked",
    false,
  ],
  ["recipient_refused", "550 5.1.8 Sender address rejected", "sender_blocked", false],
  ["sender_unregistered", "550 5.1.1 <***@acme.example>: unauthorized sender", "sender_unregistered", false],
])("a bounce as %s (%s) is %s; it lies with the person: %s", (reason, detail, code, isTheirs) => {
  const bounce = event("provider.bounced", "default", reason, detail);
  const diagnosis = ended("failed", reason, event("delivery.sent", "default"), bounce);
  expect([diagnosis.code, BLAMES_THE_PERSON.test(diagnosis.reply)]).toEqual([code, isTheirs]);
  expect(/register the sender.*Apple/.test(diagnosis.next_step)).toBe(code === "sender_unregistered");
});

test("a bounce counts only for the copy of its own route", () => {
  const bounce = (route) => event("provider.bounced", route, "recipient_refused");
  const copies = [event("delivery.uncertain", "default", "no_reply"), event("delivery.sent", "backup")];
  expect(ended("sent", null, ...copies, bounce("default")).code).toBe("accepted_not_opened");
  expect(ended("failed", "recipient_refused", ...copies, bounce("default"), bounce("backup")).code).toBe(
    "bounced_later",
  );
  expect(ended("failed", "outcome_unknown", ...copies, bounce("backup")).code).toBe("outcome_uncertain");
  // Events of 0.1.0 name no route.
  expect(ended("failed", "recipient_refused", event("delivery.sent"), bounce("default")).code).toBe(
    "bounced_later",
  );
});

test.each([
  ["452 4.2.2 over quota", "mailbox_full"],
  ["451 4.7.1 Greylisted", "greylisted"],
])("the provider's deferral %s is %s", (detail, code) => {
  expect(ended("sent", null, event("provider.deferred", "default", null, detail))).toMatchObject({
    code,
    severity: "warning",
  });
});
