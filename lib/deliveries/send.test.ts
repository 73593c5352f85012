import { describe, expect, test } from "vitest";
import { skipPauses } from "../../test/support/delivery.ts";
import { systemForFile, systemForTest, uniqueEmail } from "../../test/support/system.ts";

const system = await systemForFile();
const eventsOf = (attempt, type) => attempt.events.filter((event) => event.type === type);
const retriedFor = (reason) => ({
  events: expect.arrayContaining([expect.objectContaining({ type: "delivery.retried", reason })]),
});

async function requestWithFault(fault, own = system) {
  const email = uniqueEmail();
  own.relay.setFault(email, fault);
  return { email, ...(await own.request(email)) };
}

describe("one recipient's fault", () => {
  test("451 and then 250: delivered, with its full lifetime", async () => {
    const { requestId } = await requestWithFault({ kind: "defer", times: 2 });
    const attempt = await system.attemptOnce(requestId, { status: "sent", outbox: { tries: 3 } });
    expect(eventsOf(attempt, "delivery.retried")).toMatchObject([
      { reason: "deferred" },
      { reason: "deferred" },
    ]);
    expect(Date.parse(attempt.expires_at) - Date.parse(attempt.outbox.sent_at)).toBe(30 * 60_000);
  });

  test.each([
    ["550 5.1.1 No such user", "recipient", "mailbox_unknown"],
    ["552 5.2.2 Over quota", "recipient", "mailbox_full"],
    ["550 5.2.1 This mailbox is disabled", "recipient", "recipient_refused"],
    ["554 5.7.1 Looks like spam", "data", "message_refused"],
  ])("%s fails at once", async (reply, at, reason) => {
    const { requestId } = await requestWithFault({ kind: "reject", reply, at });
    await system.attemptOnce(requestId, { status: "failed", reason, outbox: { tries: 1, sent_at: null } });
  });

  test("a drop after the final dot is uncertain, and repeated twice with the same identity", async () => {
    const { email, requestId } = await requestWithFault({ kind: "drop" });
    await expect.poll(() => skipPauses(system).then(() => system.mailsTo(email))).toHaveLength(3);
    const attempt = await system.attemptOnce(requestId, { status: "failed", reason: "outcome_unknown" });
    expect(eventsOf(attempt, "delivery.uncertain")).toHaveLength(3);
    const [first, ...repeats] = system
      .mailsTo(email)
      .map(({ messageId, link, code }) => ({ messageId, link, code }));
    expect(repeats).toEqual([first, first]);
    expect(await system.confirm({ requestId, code: first.code })).toMatchObject({ outcome: "verified" });
  });

  test("a drop at RCPT is certain, and is simply retried", async () => {
    const { requestId } = await requestWithFault({ kind: "drop", at: "recipient", times: 1 });
    const attempt = await system.attemptOnce(requestId, { status: "sent", ...retriedFor("connection_lost") });
    expect(eventsOf(attempt, "delivery.uncertain")).toEqual([]);
  });

  test("a stalled mail and twenty refusals delay no good mail", async () => {
    const stalled = await requestWithFault({ kind: "stall" });
    await Promise.all(Array.from({ length: 20 }, () => requestWithFault({ kind: "reject" })));
    await system.mailed();
    expect(await system.story(stalled.requestId)).toMatchObject([{ status: "sending" }]);
    system.relay.setFault(stalled.email, undefined);
    await system.attemptOnce(stalled.requestId, { status: "sent", outbox: { tries: 1 } });
  });

  test.each([
    ["Fay.Lin@Example.TEST", "Fay.Lin@example.test"],
    ["eli+shop@example.test", "eli+shop@example.test"],
    ["o'neil@example.test", "o'neil@example.test"],
    ["zoë@example.test", "zoë@example.test"],
  ])("%s is mailed, and proven, as %s", async (typed, mailed) => {
    await system.request(typed);
    const { to, token } = await system.mailTo(mailed);
    expect(to).toEqual([mailed]);
    expect(await system.confirm({ token })).toMatchObject({ target: { email: mailed } });
  });
});

test.each([
  ["down", "relay_unreachable"],
  ["no-greeting", "relay_unreachable"],
  ["refuse-password", "relay_auth"],
  ["refuse-sender", "sender_refused"],
])("an outage (%s) is outlasted", async (outage, reason) => {
  const own = await systemForTest({
    POSTPROOF_SMTP_TIMEOUT_SECONDS: "2",
    SMTP_USER: "a",
    SMTP_PASSWORD: "b",
  });
  await own.relay.setOutage(outage);
  const { requestId } = await own.request(uniqueEmail());
  await own.attemptOnce(requestId, retriedFor(reason));
  await own.relay.setOutage(undefined);
  await own.attemptOnce(requestId, { status: "sent" });
});

test("a stall after DATA ends at the deadline, closes the socket, and is uncertain", async () => {
  const own = await systemForTest({ POSTPROOF_SMTP_TIMEOUT_SECONDS: "2" });
  const { requestId } = await requestWithFault({ kind: "stall", times: 1 }, own);
  const attempt = await own.attemptOnce(requestId, { status: "sent" });
  expect(eventsOf(attempt, "delivery.uncertain")[0]).toMatchObject({ reason: "no_reply" });
  await expect.poll(() => own.relay.openConnections()).toBeLessThanOrEqual(1);
});

test("idle connections that the relay dropped lose no mail", async () => {
  await system.mailed();
  system.relay.dropConnections();
  expect(system.mailsTo((await system.mailed()).email)).toHaveLength(1);
});

test("a relay without SMTPUTF8 is not given a UTF-8 address", async () => {
  const own = await systemForTest({}, { relayOptions: { hideSMTPUTF8: true } });
  const { requestId } = await own.request("zoë@example.test");
  await own.attemptOnce(requestId, { status: "failed", reason: "smtputf8_unsupported" });
  expect(own.relay.tries("zoë@example.test")).toBe(0);
});

test.each([
  ["confirmed", (own, { token }) => own.confirm({ token })],
  ["revoked", (own, { requestId }) => own.cancel(requestId)],
])("mail that is %s before the relay answers keeps the relay's ID", async (status, move) => {
  const answer = Promise.withResolvers();
  const own = await systemForTest({}, { beforeAccepting: () => answer.promise });
  const email = uniqueEmail();
  const { requestId } = await own.request(email);
  await move(own, { requestId, ...(await own.mailTo(email)) });
  answer.resolve("Ok: queued as 4Fx9Qb2");
  const attempt = await own.attemptOnce(requestId, { status, outbox: { sent_at: expect.any(String) } });
  expect(attempt.provider_message_id).toBe("4Fx9Qb2");
});
