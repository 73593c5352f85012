import { expect, test } from "vitest";
import { skipPauses } from "../../test/support/delivery.ts";
import { systemWithHostApp } from "../../test/support/host-app.ts";
import { uniqueEmail } from "../../test/support/system.ts";
import { expireDue } from "../verifications/expire.ts";

async function sent(system, accepting) {
  const { requestId } = await accepting;
  await system.attemptOnce(requestId, { status: "sent" });
  return requestId;
}

async function expire(system, ...requestIds) {
  await system.sql(
    "update postproof.verification_attempts set expires_at = now() where request_id = any($1)",
    [requestIds],
  );
  await expireDue(system.runtime);
  for (const requestId of requestIds) await system.attemptOnce(requestId, { status: "expired" });
}

test("expiry is told once the last attempt has expired, and again after a revival", async () => {
  const { app, system, webhookTypes } = await systemWithHostApp();
  const email = uniqueEmail();
  const first = await sent(system, system.request(email));
  const second = await sent(system, system.resend(first));
  const third = await sent(system, system.resend(first));
  await expire(system, first);
  expect(await webhookTypes()).toEqual([]);
  await expire(system, second, third);
  expect(await webhookTypes()).toEqual(["verification.expired"]);
  expect(await app.event()).toMatchObject({ data: { request_id: first, email, verified_at: null } });

  await sent(system, system.resend(first));
  await system.confirm({ token: (await system.mailTo(email, 4)).token });
  expect(await app.event(2)).toMatchObject({ type: "verification.verified", data: { request_id: first } });
});

test("a refused mail is told as undeliverable, unless an earlier one still works", async () => {
  const { app, system, webhookTypes } = await systemWithHostApp();
  const [reached, dead] = [uniqueEmail(), uniqueEmail()];
  const first = await sent(system, system.request(reached));
  system.relay.setFault(reached, { kind: "reject", reply: "552 5.2.2 Mailbox full" });
  await system.attemptOnce((await system.resend(first)).requestId, { status: "failed" });
  expect(await webhookTypes()).toEqual([]);

  system.relay.setFault(dead, { kind: "reject", reply: "550 5.1.1 No such user" });
  await system.request(dead);
  expect(await app.event()).toMatchObject({ type: "verification.undeliverable", data: { email: dead } });
  await expire(system, first);
  expect(await webhookTypes()).toEqual(["verification.undeliverable", "verification.expired"]);
});

test("a mail that may have arrived is not undeliverable: it expires", async () => {
  const { system, webhookTypes } = await systemWithHostApp();
  const email = uniqueEmail();
  system.relay.setFault(email, { kind: "drop", at: "data" });
  const { requestId } = await system.request(email);
  await expect.poll(() => skipPauses(system).then(() => system.mailsTo(email))).toHaveLength(3);
  await system.attemptOnce(requestId, { status: "failed", reason: "outcome_unknown" });
  expect(await webhookTypes()).toEqual([]);
  await expire(system, requestId);
  expect(await webhookTypes()).toEqual(["verification.expired"]);
});

test("what the host app itself cancelled or replaced is not told", async () => {
  const { system, webhookTypes } = await systemWithHostApp();
  await sent(system, system.request(uniqueEmail(), { externalId: "7" }));
  const second = await sent(system, system.request(uniqueEmail(), { externalId: "7" }));
  await system.cancel(second);
  await expireDue(system.runtime);
  expect(await webhookTypes()).toEqual([]);
});
