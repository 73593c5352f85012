import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { expireNow } from "../../cli/local/expire-now.ts";
import { stranger } from "../../test/support/callers.ts";
import { systemForFile, systemForTest, uniqueEmail } from "../../test/support/system.ts";

const system = await systemForFile();

test("after a resend the first mail still works, and its use revokes the second", async () => {
  const first = await system.mailed();
  const { requestId } = await system.resend(first.requestId);
  const second = await system.mailTo(first.email, 2);
  expect(requestId).not.toBe(first.requestId);
  expect(second.messageId).not.toBe(first.messageId);
  expect(await system.confirm({ requestId, code: first.code })).toMatchObject({ outcome: "verified" });
  expect(await system.confirm({ token: second.token })).toMatchObject({ reason: "used" });
  expect(await system.story(requestId)).toMatchObject([{ status: "confirmed" }, { status: "revoked" }]);
});

test("under the supersede policy a resend revokes the first mail", async () => {
  const own = await systemForTest({ POSTPROOF_RESEND_POLICY: "supersede" });
  const first = await own.mailed();
  await own.resend(first.requestId);
  expect(await own.confirm({ token: first.token })).toMatchObject({ reason: "revoked" });
  const { token } = await own.mailTo(first.email, 2);
  expect(await own.confirm({ token })).toMatchObject({ outcome: "verified" });
});

test("mail that never left is revoked by a resend, so that only one leaves", async () => {
  const own = await systemForTest({}, { worker: false });
  const email = uniqueEmail();
  const { requestId } = await own.resend((await own.request(email)).requestId);
  await own.addWorker();
  await own.attemptOnce(requestId, { status: "sent" });
  expect(await own.story(requestId)).toMatchObject([{ status: "revoked", outbox: { tries: 0 } }, {}]);
  expect(own.mailsTo(email)).toHaveLength(1);
});

test("the fourth resend waits, and status says how long; a repeated key is no resend", async () => {
  const { requestId } = await system.mailed();
  const once = await system.resend(requestId, { idempotencyKey: "k" });
  await system.resend(requestId);
  expect(await system.status(requestId)).toMatchObject({ resendAfterSeconds: 0 });
  await system.resend(requestId);
  expect(await system.resend(requestId)).toMatchObject({ outcome: "rate_limited", budget: "resend" });
  expect((await system.status(requestId)).resendAfterSeconds).toBeGreaterThan(200);
  expect(await system.resend(requestId, { idempotencyKey: "k" })).toMatchObject({
    requestId: once.requestId,
  });
});

test.each([
  ["167 hours", "accepted"],
  ["169 hours", "not_resendable"],
])("a verification that expired %s ago is %s", async (ago, outcome) => {
  const { requestId, attemptId } = await system.mailed();
  await system.sql(
    "update postproof.verification_attempts set expires_at = now() - $2::interval where id = $1",
    [attemptId, ago],
  );
  expect(await system.resend(requestId)).toMatchObject({ outcome });
});

test("the stranger at a mistyped, expired address cannot revive it", async () => {
  const externalId = randomUUID();
  const mistyped = await system.mailed({ externalId });
  await expireNow(system.runtime.db, mistyped.attemptId);
  const right = await system.mailed({ externalId });
  await system.confirm({ token: right.token });
  const revival = { token: mistyped.token, caller: stranger() };
  expect(await system.runtime.operations.resend(revival)).toMatchObject({ outcome: "not_resendable" });
  expect(await system.story(mistyped.requestId)).toHaveLength(1);
  expect(await system.status(right.requestId)).toMatchObject({ status: "verified", current: true });
});
