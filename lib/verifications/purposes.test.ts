import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { hostApp } from "../../test/support/callers.ts";
import { NO_BUDGETS, systemForFile, uniqueEmail } from "../../test/support/system.ts";
import { parseAddress } from "../base/address.ts";
import { requestVerifications } from "./request.ts";

const system = await systemForFile(NO_BUDGETS);
const { operations } = system.runtime;
const userOf = (externalId) => operations.readUser({ caller: hostApp(), externalId });
const statusOf = async ({ requestId }) => (await system.status(requestId)).status;

async function provenUser() {
  const externalId = randomUUID();
  const { email, token } = await system.mailed({ externalId });
  await system.confirm({ token });
  return { externalId, email };
}

const askAgain = (externalId, more = {}) =>
  operations.request({ caller: hostApp(), purpose: "reverify", externalId, ...more });

async function reverifyMail({ externalId, email }, more = {}) {
  const { requestId } = await askAgain(externalId, more);
  await system.attemptOnce(requestId, { status: "sent", purpose: "reverify" });
  return { ...system.mailsTo(email).at(-1), requestId };
}

describe("a reverify", () => {
  test("goes to the proven address, lasts ten minutes, says what it is for and changes no user", async () => {
    const user = await provenUser();
    const before = await userOf(user.externalId);
    const mail = await reverifyMail(user, { action: "Delete <the> workspace Oak" });
    expect(mail.subject).toBe("Acme: confirm that it is you");
    expect(mail.text).toMatch(/Action: Delete <the> workspace Oak\n.*10 minutes/s);
    expect(mail.html).toContain("Delete &lt;the&gt; workspace Oak");
    const proof = await system.confirm({ token: mail.token });
    expect(proof).toMatchObject({
      outcome: "verified",
      externalId: user.externalId,
      target: { purpose: "reverify" },
    });
    expect(proof.verifiedAt.getTime()).toBeGreaterThan(before.verifiedAt.getTime());
    expect(await userOf(user.externalId)).toEqual(before);
    expect(JSON.stringify([system.logs, await system.story(mail.requestId)])).not.toContain("Oak");
  });

  test("is mailed as the address was proven, however the request spells it", async () => {
    const { externalId, email } = await provenUser();
    await system.request(email.toUpperCase(), { externalId, purpose: "reverify" });
    expect((await system.mailTo(email, 2)).to).toEqual([email]);
  });

  test("needs a proven address, and takes no other", async () => {
    const [{ externalId }, unproven] = [await provenUser(), randomUUID()];
    await system.mailed({ externalId: unproven });
    for (const id of [unproven, randomUUID()])
      expect(await askAgain(id)).toEqual({ outcome: "no_proven_address" });
    expect(await system.request(uniqueEmail(), { externalId, purpose: "reverify" })).toEqual({
      outcome: "not_the_proven_address",
    });
  });

  test("stores nothing where the address changed before its user was locked", async () => {
    const { externalId } = await provenUser();
    const stale = {
      caller: hostApp(),
      externalId,
      purpose: "reverify",
      address: parseAddress(uniqueEmail()),
    };
    expect(await requestVerifications(system.runtime, [stale])).toEqual([{ outcome: "address_changed" }]);
    expect(
      await system.sql("select from postproof.verifications where email = $1", [stale.address.email]),
    ).toEqual([]);
  });

  test("leaves a change alone, and dies when that is proven", async () => {
    const user = await provenUser();
    const first = await reverifyMail(user);
    const change = await system.mailed({ externalId: user.externalId, purpose: "change" });
    expect(change.subject).toBe("Confirm your new email address for Acme");
    expect(await system.confirm({ token: first.token })).toMatchObject({ outcome: "verified" });
    const second = await reverifyMail(user, { idempotencyKey: "again" });
    expect([await statusOf(change), await statusOf(second)]).toEqual(["pending", "pending"]);

    await system.confirm({ token: change.token });
    expect(await system.confirm({ token: second.token })).toMatchObject({ reason: "revoked" });
    expect(await system.resend(second.requestId)).toMatchObject({ outcome: "not_resendable" });
    const repeat = (email) =>
      askAgain(user.externalId, { idempotencyKey: "again", address: email && parseAddress(email) });
    expect(await repeat()).toMatchObject({ requestId: second.requestId });
    expect(await repeat(user.email)).toMatchObject({ requestId: second.requestId });
    expect(await repeat(uniqueEmail())).toEqual({ outcome: "not_the_proven_address" });
  });

  test("counts for its own request alone", async () => {
    const user = await provenUser();
    const [first, second] = [await reverifyMail(user), await reverifyMail(user)];
    expect(await system.confirm({ requestId: second.requestId, code: first.code })).toMatchObject({
      reason: "wrong_code",
    });
    await system.confirm({ requestId: first.requestId, code: first.code });
    expect([await statusOf(first), await statusOf(second)]).toEqual(["verified", "expired"]);
  });
});

test("an idempotency key tells purposes and actions apart, and signup is no purpose at all", async () => {
  const [email, asked] = [uniqueEmail(), { externalId: randomUUID(), idempotencyKey: "k" }];
  const { requestId } = await system.request(email, asked);
  expect(await system.request(email, { ...asked, purpose: "signup" })).toMatchObject({ requestId });
  for (const more of [{ purpose: "change" }, { action: "Join Oak" }]) {
    expect(await system.request(email, { ...asked, ...more })).toEqual({ outcome: "idempotency_key_reused" });
  }
});
