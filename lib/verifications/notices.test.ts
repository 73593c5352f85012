import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { age } from "../../test/support/age.ts";
import { hostApp } from "../../test/support/callers.ts";
import { systemWithHostApp } from "../../test/support/host-app.ts";
import { NO_BUDGETS, systemForFile, systemForTest } from "../../test/support/system.ts";
import { userKeyOfId } from "../base/ids.ts";
import { findAttempts } from "../history/attempts.ts";
import { purgeVerifications } from "../retention/verifications.ts";
import { expireDue } from "./expire.ts";

const shared = await systemForFile({ ...NO_BUDGETS, POSTPROOF_SUPPORT_CONTACT: "help@acme.example" });

async function noticesOf(system, externalId) {
  const filter = { by: "userKey", value: userKeyOfId("default", externalId) };
  const { attempts } = await findAttempts(system.runtime, { app: "default" }, filter);
  return attempts.filter(({ purpose }) => purpose === "notice");
}

/** A user proves one address, which then gets `fault`, and changes to another. */
async function change(system, fault = undefined, purpose = "change") {
  const externalId = randomUUID();
  const former = await system.mailed({ externalId });
  await system.confirm({ token: former.token });
  system.relay.setFault(former.email, fault);
  const next = await system.mailed({ externalId, purpose, action: "Move to Oak" });
  expect(await noticesOf(system, externalId)).toEqual([]);
  await system.confirm({ token: next.token });
  const noticeOnce = async (expected) => {
    await expect.poll(() => noticesOf(system, externalId), { timeout: 30_000 }).toMatchObject([expected]);
    return (await noticesOf(system, externalId))[0];
  };
  return { externalId, former, next, noticeOnce };
}

test("the former address is told, with the new one masked, no link or code, and whom to contact", async () => {
  const { former, next, noticeOnce } = await change(shared);
  await noticeOnce({ status: "sent", diagnosis: { code: "notice_sent" } });
  const mail = await shared.mailTo(former.email, 2);
  expect(mail).toMatchObject({
    subject: "Your email address for Acme was changed",
    link: undefined,
    code: undefined,
  });
  for (const part of [mail.text, mail.html]) {
    expect(part).toMatch(/changed to p\*\*\*@example\.test.*help@acme\.example/s);
    expect(part).not.toMatch(new RegExp(`${next.email}|/v/|valid for`));
  }
  expect(shared.logs.join()).not.toContain(former.email);
});

test("a sign-up, a first address and the same address again cause no notice", async () => {
  const { externalId, next } = await change(shared, undefined, "signup");
  await shared.request(next.email, { externalId, purpose: "change" });
  expect(await shared.confirm({ token: (await shared.mailTo(next.email, 2)).token })).toMatchObject({
    outcome: "verified",
  });
  const newcomer = randomUUID();
  await shared.confirm({ token: (await shared.mailed({ externalId: newcomer, purpose: "change" })).token });
  expect([await noticesOf(shared, externalId), await noticesOf(shared, newcomer)]).toEqual([[], []]);
});

test("nothing that the user or the host app does next stops a notice that waits", async () => {
  const { externalId, former, noticeOnce } = await change(shared, { kind: "defer" });
  const { request_id: requestId } = await noticeOnce({
    reason: "deferred",
    diagnosis: { code: "notice_waiting" },
  });
  await shared.confirm({ token: (await shared.mailed({ externalId })).token });
  for (const call of [shared.cancel, shared.resend])
    expect(await call(requestId)).toEqual({ outcome: "not_found" });
  shared.relay.setFault(former.email, undefined);
  await noticeOnce({ status: "sent" });
});

test("its failure is not the verification's", async () => {
  const { system, webhookTypes } = await systemWithHostApp();
  const { next, noticeOnce } = await change(system, { kind: "reject" });
  await noticeOnce({
    status: "failed",
    reason: "mailbox_unknown",
    diagnosis: { code: "notice_undelivered" },
  });
  expect(await system.status(next.requestId)).toMatchObject({ status: "verified", delivery: "confirmed" });
  expect(await webhookTypes()).toEqual(["verification.verified", "verification.verified"]);
});

test("it is erased with its user, and purged in its time", async () => {
  const system = await systemForTest();
  const [erased, kept] = [await change(system, { kind: "defer" }), await change(system)];
  await kept.noticeOnce({ status: "sent" });
  await system.runtime.operations.eraseUser({ caller: hostApp(), externalId: erased.externalId });
  expect(
    await system.sql("select from postproof.verifications where email = $1", [erased.former.email]),
  ).toEqual([]);

  await system.worker.stop();
  await age(system, "32 days");
  await expireDue(system.runtime);
  const { events } = await kept.noticeOnce({ status: "expired", diagnosis: { code: "notice_sent" } });
  expect(events.at(-1).type).toBe("delivery.sent");
  await system.runtime.db.transaction((tx) => purgeVerifications.batch(tx, system.runtime.settings));
  expect(await system.sql("select from postproof.verifications")).toEqual([]);
});
