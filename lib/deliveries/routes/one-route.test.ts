import { expect, test } from "vitest";
import { countEvents, requestMany, skipPauses, stepsOf } from "../../../test/support/delivery.ts";
import { systemWithHostApp } from "../../../test/support/host-app.ts";
import { systemForTest, uniqueEmail } from "../../../test/support/system.ts";
import { claimMail } from "../claim.ts";
import { recordOutcomes } from "../record-outcome.ts";
import { readRouteStates } from "./read.ts";

const restOf = async ({ runtime }) => (await readRouteStates(runtime.db, ["default"]))[0].rest;
const UNCLEAR = { kind: "reject", reply: "550 Computer says no" };

test.each([
  ["refuse-quota", "relay_quota"],
  ["refuse-rate", "relay_rate"],
  ["refuse-account", "relay_account"],
  ["refuse-sender", "sender_refused"],
  ["refuse-relaying", "relay_denied"],
  ["refuse-greeting", "relay_greeting"],
  ["hang-up", "no_reply"],
  [UNCLEAR, "refusal_unclear"],
])("while the relay does %j the route rests, and afterwards all mail arrives", async (outage, reason) => {
  const { system, webhookTypes } = await systemWithHostApp();
  await system.relay.setOutage(outage);
  await requestMany(system, 40);
  await expect.poll(() => restOf(system)).toMatchObject({ reason });

  await system.relay.setOutage(undefined);
  await expect.poll(() => skipPauses(system).then(() => system.mails)).toHaveLength(40);
  await expect.poll(() => restOf(system)).toBeUndefined();
  expect(await system.sql("select from postproof.suppressions")).toEqual([]);
  expect(await webhookTypes()).toEqual([]);
});

test("a wrong password is tried by one worker at a time, however much mail waits", async () => {
  const system = await systemForTest({ SMTP_USER: "a", SMTP_PASSWORD: "b" });
  await system.addWorker();
  await system.relay.setOutage("refuse-password");
  await requestMany(system, 200);
  await expect.poll(() => restOf(system)).toMatchObject({ reason: "relay_auth" });
  const { probeAt } = await restOf(system);
  await expect.poll(async () => (await restOf(system)).probeAt - probeAt).toBeGreaterThan(5000);
  // Each worker's first, and one probe.
  expect(system.relay.seen.failedSignIns).toBeLessThanOrEqual(3);
});

test.each(["550 Go away", "550 5.7.1 Blocked by policy"])(
  "%s fails a mail only once it comes again after the route took other mail",
  async (reply) => {
    const system = await systemForTest();
    const email = uniqueEmail();
    system.relay.setFault(email, { kind: "reject", reply });
    const { requestId } = await system.request(email);
    await system.attemptOnce(requestId, {
      status: "queued",
      outbox: { tries: expect.toSatisfy((n) => n > 1) },
    });

    await system.sql("update postproof.events set at = at - interval '1 minute'");
    await system.mailed();
    await skipPauses(system);
    await system.attemptOnce(requestId, { status: "failed", reason: "recipient_refused" });
    expect(await system.sql("select from postproof.suppressions")).toEqual([]);
  },
);

test("twenty unclear refusals do not keep a good mail back, and then fail", async () => {
  const system = await systemForTest();
  system.relay.setFault("@bad.test", UNCLEAR);
  await requestMany(system, 20, { domain: "bad.test" });
  await system.mailed();
  const failed = async () => {
    await system.mailed();
    await skipPauses(system);
    return (await countEvents(system))["delivery.failed recipient_refused"];
  };
  await expect.poll(failed, { interval: 1000 }).toBe(20);
});

test.each([false, true])("120 unclear refusals do not keep a good mail back (bulk: %s)", async (bulk) => {
  const system = await systemForTest({}, { worker: false });
  system.relay.setFault("@bad.test", UNCLEAR);
  await requestMany(system, 120, { domain: "bad.test", bulk });
  await requestMany(system, 1, { bulk });
  await system.addWorker();
  await expect.poll(() => system.mails).toHaveLength(1);
});

test("a retry does not wait for the end of a stream of unclear refusals", async () => {
  const system = await systemForTest({ POSTPROOF_SMTP_CONNECTIONS: "1" }, { worker: false });
  system.relay.setFault("@bad.test", UNCLEAR);
  await requestMany(system, 1);
  const room = { app: "default", route: "default", free: 1, background: 1 };
  const [claim] = (await claimMail(system.runtime, room)).claims;
  await recordOutcomes(system.runtime, [{ claim, outcome: { kind: "retry", reason: "deferred" } }]);
  await requestMany(system, 150, { domain: "bad.test" });
  await skipPauses(system);
  await system.addWorker();
  await expect.poll(() => system.mails).toHaveLength(1);
  const triedBefore = `select distinct attempt_id from postproof.history where reason = 'refusal_unclear'
    and at < (select min(at) from postproof.history where type = 'delivery.sent')`;
  expect((await system.sql(triedBefore)).length).toBeLessThan(100);
});

test.each(["550 Too many requests. Slow down.", UNCLEAR.reply])(
  "a relay that takes ten mails a second and then says %s gets them all",
  async (reply) => {
    const system = await systemForTest();
    await system.relay.setOutage({ kind: "limit", mailsPerSecond: 10, reply });
    await requestMany(system, 45);
    await expect.poll(() => system.mails).toHaveLength(45);
    const refusals = Object.entries(await countEvents(system)).filter(([kind]) => kind.includes("retried"));
    expect(refusals.reduce((sum, [, count]) => sum + count, 0)).toBeLessThan(90);
  },
);

test("a domain whose RCPT is never answered holds half of the connections, and other mail leaves", async () => {
  const system = await systemForTest({ POSTPROOF_SMTP_TIMEOUT_SECONDS: "600" });
  system.relay.setFault("@silent.test", { kind: "stall", at: "recipient" });
  await requestMany(system, 40, { domain: "silent.test" });
  await expect.poll(async () => (await countEvents(system))["delivery.claimed"]).toBe(10);
  await requestMany(system, 30, { bulk: true });
  await system.mailed();
  await expect.poll(() => system.mails).toHaveLength(31);
  expect((await countEvents(system))["delivery.retried recipient_stalled"]).toBe(5);
  expect(await restOf(system)).toBeUndefined();

  system.relay.setFault("@silent.test", undefined);
  await expect.poll(() => system.mails).toHaveLength(71);
});

test("age ends a wait without a claim", async () => {
  const { app, system } = await systemWithHostApp({ SMTP_USER: "a", SMTP_PASSWORD: "b" });
  await system.relay.setOutage("refuse-password");
  await requestMany(system, 1);
  await expect.poll(() => restOf(system)).toBeDefined();
  await system.sql("update postproof.routes set probe_at = now() + interval '1 hour'");
  const [requestId] = await requestMany(system, 1, { bulk: true });
  await system.sql("update postproof.verification_attempts set created_at = now() - interval '241 minutes'");

  await system.attemptOnce(requestId, { status: "failed", reason: "waited_too_long", outbox: { tries: 0 } });
  expect(await app.event()).toMatchObject({ type: "verification.undeliverable" });
});

test("mail that may have arrived is not undeliverable when its repeat is refused", async () => {
  const { system, webhookTypes } = await systemWithHostApp();
  const email = uniqueEmail();
  system.relay.setFault(email, { kind: "drop" });
  const { requestId } = await system.request(email);
  const { token } = await system.mailTo(email);
  system.relay.setFault(email, { kind: "reject", reply: "552 5.2.2 Mailbox full" });

  await system.attemptOnce(requestId, { status: "failed", reason: "outcome_unknown" });
  expect(await stepsOf(system, requestId)).toEqual([
    "default delivery.uncertain no_reply",
    "default delivery.failed mailbox_full",
  ]);
  expect(await system.confirm({ token })).toMatchObject({ outcome: "verified" });
  expect(await webhookTypes()).toEqual(["verification.verified"]);
});
