import { expect, onTestFinished, test, vi } from "vitest";
import { startRelay } from "../../../cli/local/relay.ts";
import {
  countEvents,
  requestMany,
  restingRoutes,
  skipPauses,
  stepsOf,
  systemWithBackup,
} from "../../../test/support/delivery.ts";
import { recordOutcomes } from "../record-outcome.ts";
import { openRouter } from "./router.ts";

const ASCII_ONLY = { hideSMTPUTF8: true };

test("an address that the first route cannot take waits for the second, and the first does not rest", async () => {
  const { system, backup } = await systemWithBackup({}, { relayOptions: ASCII_ONLY });
  await backup.relay.setOutage("refuse-quota");
  const { requestId } = await system.request("zoë@example.test");
  await expect.poll(() => restingRoutes(system)).toEqual(["backup"]);
  const told = JSON.stringify((await system.story(requestId))[0].diagnosis);
  expect(told).toContain("every route that may take it rests");
  expect(told).toContain("The route backup rests");
  await backup.relay.setOutage(undefined);
  await system.attemptOnce(requestId, { status: "sent" });
  const [first, ...later] = await stepsOf(system, requestId);
  expect(first).toBe("default delivery.retried smtputf8_unsupported");
  expect(new Set(later)).toEqual(new Set(["backup delivery.retried relay_quota", "backup delivery.sent"]));
  await system.mailed();
});

test("an address that the second route cannot take waits for the first, and fails once neither can", async () => {
  const { system } = await systemWithBackup({}, { relayOptions: ASCII_ONLY }, ASCII_ONLY);
  await system.relay.setOutage("down");
  const { requestId } = await system.request("zoë@example.test");
  await system.attemptOnce(requestId, { status: "queued", reason: "smtputf8_unsupported" });
  await system.relay.setOutage(undefined);
  await system.attemptOnce(requestId, { status: "failed", reason: "smtputf8_unsupported" });
  expect((await stepsOf(system, requestId)).filter((step) => step.includes("smtputf8"))).toEqual([
    "backup delivery.retried smtputf8_unsupported",
    "default delivery.failed smtputf8_unsupported",
  ]);
});

test("an address that the first route cannot take leaves by the third once the second is down", async () => {
  const third = await startRelay(() => {});
  onTestFinished(third.stop);
  const { system, backup } = await systemWithBackup(
    { POSTPROOF_ROUTES: "default,backup,third", THIRD__SMTP_URL: third.url },
    { relayOptions: ASCII_ONLY },
  );
  backup.relay.setFault("@example.test", { kind: "defer" });
  const { requestId } = await system.request("zoë@example.test");
  await expect.poll(() => stepsOf(system, requestId)).toContain("backup delivery.retried deferred");
  // Other mail finds the second route down, so this one has no try that could pin it anew.
  await system.sql("update postproof_queue.job set start_after = now() + interval '1 hour'");
  await backup.relay.setOutage("down");
  await system.attemptOnce((await system.request("chloë@other.test")).requestId, { status: "sent" });
  await skipPauses(system);
  await expect.poll(() => stepsOf(system, requestId)).toContain("third delivery.sent");
});

const requestUtf8 = (system, count, domain) =>
  Promise.all(Array.from({ length: count }, (_, index) => system.request(`zoë${index}@${domain}`)));

test("pinned mail for a domain that does not answer holds up no other mail, pinned or not", async () => {
  const { system, backup } = await systemWithBackup(
    { BACKUP__POSTPROOF_SMTP_TIMEOUT_SECONDS: "600" },
    { relayOptions: ASCII_ONLY },
  );
  backup.relay.setFault("@silent.test", { kind: "stall", at: "recipient" });
  await requestUtf8(system, 12, "silent.test");
  await expect.poll(() => countEvents(system)).toMatchObject({ "delivery.retried smtputf8_unsupported": 12 });
  await requestUtf8(system, 1, "example.test");
  await expect.poll(() => backup.mails).toHaveLength(1);
  await system.relay.setOutage("refuse-quota");
  await requestMany(system, 1);
  await expect.poll(() => backup.mails).toHaveLength(2);

  backup.relay.setFault("@silent.test", undefined);
  await expect.poll(() => backup.mails).toHaveLength(14);
});

/** The test plays the worker, for mails that the first route has just refused. */
async function withPinned(count, settings = {}) {
  const { system, backup } = await systemWithBackup(settings, { worker: false, relayOptions: ASCII_ONLY });
  const router = openRouter(system.runtime);
  onTestFinished(router.close);
  /** Makes the tries of the next claim, and gives their claims. */
  async function work() {
    const { claims } = await router.claim();
    const tries = await Promise.all(claims.map((claim) => router.makeTry(claim, () => true)));
    if (tries.length > 0) await recordOutcomes(system.runtime, tries);
    return claims;
  }
  await requestUtf8(system, count, "example.test");
  const claims = [];
  while (claims.length < count) claims.push(...(await router.claim()).claims);
  await recordOutcomes(
    system.runtime,
    await Promise.all(claims.map((claim) => router.makeTry(claim, () => true))),
  );
  return { system, backup, router, work };
}

test("a backlog of pinned mail gets the connections of retries, takes turns with other mail, and keeps the worker awake", async () => {
  const { system, router } = await withPinned(20);
  async function claim() {
    const { claims, drained } = await router.claim();
    return { routes: claims.map(({ route }) => route), drained };
  }
  const pinned = { routes: Array(8).fill("backup"), drained: false };

  await expect.poll(claim).toEqual(pinned);
  await requestMany(system, 1);
  expect([await claim(), await claim()]).toEqual([{ routes: ["default"], drained: false }, pinned]);
});

/** Stops the workers' clock, and gives a function that moves it on. */
function stopClock() {
  const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now());
  onTestFinished(() => clock.mockRestore());
  return (seconds) => clock.mockReturnValue(performance.now() + seconds * 1000);
}

test("a route that lacked SMTPUTF8 days ago is asked again a minute after its next refusal", async () => {
  const { system, work } = await withPinned(1);
  await vi.waitUntil(async () => (await work()).length > 0, { timeout: 30_000 });
  const pass = stopClock();
  pass(3 * 86_400);
  await requestUtf8(system, 1, "later.test");
  expect((await work())[0].route).toBe("default");
  pass(61);
  expect((await work())[0].route).toBe("default");
});

test("pinned and other mail share the slots of a paced route", async () => {
  const { system, router } = await withPinned(4, { BACKUP__POSTPROOF_MAILS_PER_SECOND: "1" });
  const setSlot = (time) =>
    system.sql("update postproof.routes set next_slot_at = now() + $1::interval where name = 'backup'", [
      time,
    ]);
  await vi.waitUntil(async () => (await router.claim()).took, { timeout: 30_000 });
  await setSlot("1 hour");
  await system.relay.setOutage("refuse-quota");
  await requestMany(system, 1);
  const [refused] = (await router.claim()).claims;
  await requestMany(system, 4);
  // So the first route's rest never ends.
  stopClock();
  await router.makeTry(refused, () => true);

  const arePinned = [];
  while (arePinned.length < 4) {
    await router.claim();
    await setSlot("0");
    const { claims } = await router.claim();
    await setSlot("1 hour");
    arePinned.push(...claims.map(({ email }) => email.startsWith("zoë")));
  }
  expect(arePinned).toEqual([true, false, true, false]);
});

test("mail that waits for a resting route is offered ever less often to the one that refused it, and pauses afterwards", async () => {
  const { system, backup, work } = await withPinned(1);
  const skip = stopClock();
  await backup.relay.setOutage("refuse-quota");
  const offeredInMinute = [];
  for (let minute = 0; minute < 10; minute++) {
    // The resting route may have a probe first.
    for (let time = 0; time < 2; time++) {
      skip(2);
      await skipPauses(system);
      if ((await work())[0]?.route !== "default") continue;
      offeredInMinute.push(minute);
      expect(await system.sql("select from postproof_queue.job where start_after > created_on")).toHaveLength(
        1,
      );
    }
    skip(60);
  }
  expect(offeredInMinute.length).toBeOneOf([3, 4]);
});

test("a slow recipient is not cut off again for a route that cannot take the address", async () => {
  const { system } = await systemWithBackup({ POSTPROOF_SMTP_TIMEOUT_SECONDS: "600" }, undefined, ASCII_ONLY);
  system.relay.setFault("@slow.test", { kind: "stall", at: "recipient" });
  const { requestId } = await system.request("zoë@slow.test");
  const steps = [
    "default delivery.retried recipient_stalled",
    "backup delivery.retried smtputf8_unsupported",
  ];
  await expect.poll(() => stepsOf(system, requestId)).toEqual(steps);
  await system.attemptOnce(requestId, { status: "sending" });
  // This one begins later, and is cut off.
  system.relay.setFault("@silent.test", { kind: "stall", at: "recipient" });
  await system.attemptOnce((await system.request("jo@silent.test")).requestId, { status: "sent" });
  system.relay.setFault("@slow.test", undefined);
  await expect.poll(() => stepsOf(system, requestId)).toEqual([...steps, "default delivery.sent"]);
});
