import { expect, test } from "vitest";
import { systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { claimMail } from "./claim.ts";
import { backoffSeconds, MAX_TRIES, MAX_WAIT_HOURS } from "./policy.ts";
import { recordOutcomes } from "./record-outcome.ts";
import { sweepDeadLeases } from "./sweep.ts";

const claim = async ({ runtime }) =>
  (await claimMail(runtime, { app: "default", route: "default", free: 10, background: 10 })).claims;

async function withWaitingMail() {
  const system = await systemForTest({}, { worker: false });
  const email = uniqueEmail();
  return { system, email, ...(await system.request(email)) };
}

test("a dead worker's mail is recorded as uncertain and sent again, and its late write is refused", async () => {
  const { system, requestId } = await withWaitingMail();
  const [dead] = await claim(system);
  await sweepDeadLeases(system.runtime);
  expect(await system.story(requestId)).toMatchObject([{ status: "sending" }]);

  await system.sql("update postproof.email_outbox set lease_until = now() - interval '1 second'");
  await system.addWorker();
  const { events } = await system.attemptOnce(requestId, { status: "sent", outbox: { tries: 2 } });
  expect(events).toContainEqual(
    expect.objectContaining({ type: "delivery.uncertain", reason: "worker_lost" }),
  );
  const late = { claim: dead, outcome: { kind: "failed", reason: "mailbox_unknown" } };
  expect(await recordOutcomes(system.runtime, [late])).toEqual(["lease_lost"]);
});

test("a row that lost its job gets a fresh one", async () => {
  const { system, requestId } = await withWaitingMail();
  await system.sql("delete from postproof_queue.job");
  await system.addWorker();
  await system.attemptOnce(requestId, { status: "sent", outbox: { tries: 1 } });
});

test("mail that has waited four hours fails with that reason", async () => {
  const { system, requestId } = await withWaitingMail();
  await system.sql("update postproof.verification_attempts set created_at = now() - interval '241 minutes'");
  await system.addWorker();
  await system.attemptOnce(requestId, { status: "failed", reason: "waited_too_long", outbox: { tries: 0 } });
});

test("a newer attempt waits for a live claim on its user, and ends the older one's tries", async () => {
  const { system, requestId } = await withWaitingMail();
  const [older] = await claim(system);
  await system.resend(requestId);
  expect(await claim(system)).toEqual([]);
  await recordOutcomes(system.runtime, [{ claim: older, outcome: { kind: "retry", reason: "deferred" } }]);
  await expect.poll(() => claim(system)).toHaveLength(1);
  expect(await system.story(requestId)).toMatchObject([{ status: "revoked" }, { status: "sending" }]);
});

test("the back-off stays under half a minute, and the tries outlast the longest wait", () => {
  const pauses = Array.from({ length: MAX_TRIES }, (_, index) => backoffSeconds(index + 1));
  expect(Math.max(...pauses)).toBeLessThanOrEqual(30);
  expect(pauses.reduce((sum, pause) => sum + pause)).toBeGreaterThan(MAX_WAIT_HOURS * 3600);
});
