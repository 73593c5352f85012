import { expect, test } from "vitest";
import { stranger } from "../../../test/support/callers.ts";
import {
  countEvents,
  requestMany,
  restingRoutes,
  skipPauses,
  stepsOf,
  systemWithBackup,
} from "../../../test/support/delivery.ts";
import { claimMail } from "../claim.ts";
import { recordOutcomes } from "../record-outcome.ts";
import { recordReports } from "../record-reports.ts";
import { saveRecovery } from "./save.ts";

test.each([
  "down",
  "no-greeting",
  "refuse-quota",
  "hang-up",
  { kind: "stall", at: "data" },
  { kind: "defer", at: "data", reply: "452 4.3.1 Insufficient system storage" },
])(
  "with the first route at %j, mail leaves by the second, and by the first again once it is well",
  async (outage) => {
    const { system, backup } = await systemWithBackup({ POSTPROOF_SMTP_TIMEOUT_SECONDS: "2" });
    await system.relay.setOutage(outage);
    await requestMany(system, 30);
    await expect.poll(() => backup.mails).toHaveLength(30);
    expect(await restingRoutes(system)).toEqual(["default"]);

    await system.relay.setOutage(undefined);
    await expect
      .poll(() => system.request(`${crypto.randomUUID()}@a.test`).then(() => restingRoutes(system)))
      .toEqual([]);
    const [requestId] = await requestMany(system, 1);
    await expect.poll(() => stepsOf(system, requestId)).toEqual(["default delivery.sent"]);
  },
);

test("a worker that waits to probe a route hears that another has found it well", async () => {
  const { system, backup } = await systemWithBackup();
  await system.relay.setOutage("refuse-quota");
  await requestMany(system, 1);
  await expect.poll(() => backup.mails).toHaveLength(1);
  const turnTaken = "select from postproof.routes where probe_at > since + interval '1.9 seconds'";
  await expect.poll(() => system.sql(turnTaken)).toHaveLength(1);

  await saveRecovery(system.runtime.db, "default");
  await expect.poll(() => system.logs.join()).toContain("a route takes mail again");
});

test("a refused mail goes to the next route with no pause, and each try names its route", async () => {
  const { system } = await systemWithBackup();
  await system.relay.setOutage("refuse-account");
  const [requestId] = await requestMany(system, 1);
  await expect
    .poll(() => stepsOf(system, requestId))
    .toEqual(["default delivery.retried relay_account", "backup delivery.sent"]);
});

test("while another route takes mail, none is spent on finding out whether the first still hangs", async () => {
  const { system, backup } = await systemWithBackup({ POSTPROOF_SMTP_TIMEOUT_SECONDS: "1" });
  await system.relay.setOutage("no-greeting");
  await requestMany(system, 1);
  await expect.poll(() => backup.mails).toHaveLength(1);
  const connections = () => requestMany(system, 1).then(() => system.relay.seen.connections);
  await expect.poll(connections, { interval: 100 }).toBeGreaterThan(2);
  expect((await countEvents(system))["delivery.retried relay_unreachable"]).toBe(1);
});

test("mail for a domain that the first route does not answer for leaves by the second", async () => {
  const { system, backup } = await systemWithBackup({ POSTPROOF_SMTP_TIMEOUT_SECONDS: "600" });
  system.relay.setFault("@silent.test", { kind: "stall", at: "recipient" });
  await requestMany(system, 25, { domain: "silent.test" });
  await expect.poll(() => backup.mails).toHaveLength(25);
  expect(await restingRoutes(system)).toEqual([]);
  await expect.poll(() => requestMany(system, 1).then(() => system.mails)).not.toEqual([]);
});

test("a route that is only busy or capped is waited for", async () => {
  const { system, backup } = await systemWithBackup({
    POSTPROOF_SMTP_CONNECTIONS: "1",
    POSTPROOF_MAILS_PER_SECOND: "50",
  });
  await requestMany(system, 30);
  await expect.poll(() => system.mails).toHaveLength(30);
  expect(backup.mails).toEqual([]);
});

/** The test plays the worker, for one mail. */
async function playing() {
  const { system } = await systemWithBackup(
    { BACKUP__POSTPROOF_MAIL_PROVIDER: "postmark" },
    { worker: false },
  );
  const { runtime } = system;
  const [requestId] = await requestMany(system, 1);
  const state = async () => (await system.story(requestId))[0];
  const { id: attemptId } = await state();
  async function claim(route) {
    await skipPauses(system);
    return (await claimMail(runtime, { app: "default", route, free: 1, background: 1 })).claims[0];
  }
  const end = (claim, outcome, more = {}) => recordOutcomes(runtime, [{ claim, outcome, ...more }]);
  return {
    system,
    requestId,
    state,
    claim,
    end,
    tryBy: async (route, ...ending) => end(await claim(route), ...ending),
    report: (report) => recordReports(runtime, [{ attemptId, caller: stranger(), ...report }]),
  };
}

const UNCERTAIN = { kind: "uncertain", reason: "no_reply" };
const DEAD = { type: "provider.bounced", reason: "mailbox_unknown" };

test.each([{ route: "default" }, { provider: "generic" }])(
  "a late bounce known by %j does not fail mail that the other route took, until that bounces too",
  async (known) => {
    const { system, requestId, tryBy, report, state } = await playing();
    await tryBy("default", UNCERTAIN);
    await tryBy("backup", { kind: "sent", providerMessageId: "second" });
    await report({ ...DEAD, ...known, providerMessageId: "first" });
    expect(await state()).toMatchObject({ status: "sent", provider_message_id: "second" });
    expect(await system.sql("select from postproof.suppressions")).toEqual([]);

    await report({ ...DEAD, provider: "postmark" });
    expect(await state()).toMatchObject({ status: "failed", reason: "mailbox_unknown" });
    expect(await stepsOf(system, requestId)).toEqual([
      "default delivery.uncertain no_reply",
      "backup delivery.sent",
      "default provider.bounced mailbox_unknown",
      "backup provider.bounced mailbox_unknown",
      "backup address.suppressed mailbox_unknown",
    ]);
  },
);

test("a bounce leaves the outcome to another route's try that is under way", async () => {
  const { tryBy, claim, end, report, state } = await playing();
  await tryBy("default", UNCERTAIN);
  const second = await claim("backup");
  await report({ ...DEAD, route: "default" });
  await end(second, { kind: "retry", reason: "deferred" });
  expect(await state()).toMatchObject({ status: "queued", outbox: { sent_at: null } });
  await tryBy("backup", { kind: "sent" });
  expect(await state()).toMatchObject({ status: "sent" });
});

test("a bounce of one copy leaves the outcome unknown while another may have arrived", async () => {
  const { tryBy, report, state } = await playing();
  await tryBy("default", UNCERTAIN);
  await tryBy("backup", { kind: "sent" });
  await report({ type: "provider.bounced", reason: "message_refused", route: "backup" });
  expect(await state()).toMatchObject({ status: "failed", reason: "outcome_unknown" });
  await report({ type: "provider.delivered", route: "default" });
  expect(await state()).toMatchObject({ status: "sent" });
});

test("repeats under one idempotency key count as one copy", async () => {
  const { tryBy, state } = await playing();
  for (let time = 0; time < 5; time++) await tryBy("default", UNCERTAIN, { isIdempotent: true });
  await tryBy("backup", UNCERTAIN);
  expect(await state()).toMatchObject({ status: "queued" });
  await tryBy("backup", UNCERTAIN);
  expect(await state()).toMatchObject({ status: "failed", reason: "outcome_unknown" });
});

test("the two repeats of an uncertain send are spaced, even where it fails over", async () => {
  const { system, tryBy } = await playing();
  const pause = async () =>
    (
      await system.sql(
        "select round(date_part('epoch', start_after - created_on)) as s from postproof_queue.job",
      )
    )[0].s;
  await tryBy("default", UNCERTAIN);
  expect(await pause()).toBe(3);
  await tryBy("default", UNCERTAIN, { failsOver: true });
  expect(await pause()).toBe(40);
});
