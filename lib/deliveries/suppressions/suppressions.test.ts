import { expect, test } from "vitest";
import { hostApp, stranger } from "../../../test/support/callers.ts";
import { systemForFile, systemForTest, uniqueEmail } from "../../../test/support/system.ts";
import { addressKeyOf, parseAddress } from "../../base/address.ts";
import { liftSuppression } from "./lift.ts";
import { readSuppressions } from "./read.ts";

const shared = await systemForFile();

async function refusedOnce(system, reply) {
  const email = uniqueEmail();
  system.relay.setFault(email, { kind: "reject", reply: reply.replace("ADDRESS", email), times: 1 });
  const attempt = await system.attemptOnce((await system.request(email)).requestId, { status: "failed" });
  return { email, attempt, addressKey: addressKeyOf("default", parseAddress(email)) };
}

const DEAD = "550 5.1.1 <ADDRESS>: no such user";

test("a dead mailbox gets no more mail, in any spelling, until support lifts it", async () => {
  const { runtime } = shared;
  const { email, attempt, addressKey } = await refusedOnce(shared, DEAD);
  const [suppression] = await readSuppressions(runtime.db, [addressKey]);
  expect(suppression).toMatchObject({ reason: "mailbox_unknown", attemptId: attempt.id });
  expect(suppression.detail).toBe("550 5.1.1 <***@example.test>: no such user");
  expect(Math.round((suppression.expiresAt - suppression.createdAt) / 86_400_000)).toBe(7);

  const { requestId } = await shared.request(email.toUpperCase());
  const withheld = await shared.attemptOnce(requestId, { status: "failed", reason: "suppressed" });
  expect(withheld.outbox).toMatchObject({ tries: 0, sent_at: null });
  expect(withheld.events.at(-1)).toMatchObject({ type: "delivery.failed", detail: "mailbox_unknown" });
  expect(withheld.diagnosis.code).toBe("suppressed");
  expect(shared.mailsTo(email)).toEqual([]);

  const lift = () =>
    runtime.db.transaction((tx) => liftSuppression(runtime, tx, { addressKey, caller: hostApp() }));
  expect([await lift(), await lift()]).toEqual([{ outcome: "lifted" }, { outcome: "not_suppressed" }]);
  await shared.resend(requestId);
  await shared.mailTo(email);
});

test("a suppression ends by itself", async () => {
  const { email, addressKey } = await refusedOnce(shared, DEAD);
  await shared.sql("update postproof.suppressions set expires_at = now() where address_key = $1", [
    addressKey,
  ]);
  expect(await readSuppressions(shared.runtime.db, [addressKey])).toEqual([]);
  await shared.request(email);
  await shared.mailTo(email);
});

test.each(["552 5.2.2 Mailbox full", "550 5.2.1 This mailbox is disabled"])(
  "%s does not suppress",
  async (reply) => {
    const { email } = await refusedOnce(shared, reply);
    await shared.request(email);
    await shared.mailTo(email);
  },
);

test("0 days turns it off", async () => {
  const system = await systemForTest({ POSTPROOF_SUPPRESS_DEAD_DAYS: "0" });
  const { email } = await refusedOnce(system, DEAD);
  await system.request(email);
  await system.mailTo(email);
});

test("without a key, withheld mail looks like any that cannot be delivered", async () => {
  const { email, addressKey } = await refusedOnce(shared, DEAD);
  const { requestId } = await shared.request(email, { caller: stranger() });
  const withheld = await shared.attemptOnce(requestId, { reason: "suppressed" });
  expect(await shared.status(requestId)).toMatchObject({
    status: "pending",
    mail: "undeliverable",
    resendable: true,
    addressKey,
  });
  // The lifetime starts when the worker comes to it, as for any other mail.
  expect(Date.parse(withheld.expires_at) - Date.parse(withheld.created_at)).toBeGreaterThan(1800_000);
});
