import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { age } from "../../test/support/age.ts";
import { stranger } from "../../test/support/callers.ts";
import { systemForFile, systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { recordReports } from "../deliveries/record-reports.ts";

const system = await systemForFile();

test("mail that no worker has tried is delayed by its age alone, and then sent", async () => {
  const own = await systemForTest({}, { worker: false });
  const { requestId } = await own.request(uniqueEmail());
  await own.sql("update postproof.verification_attempts set created_at = now() + interval '1 minute'");
  expect(await own.status(requestId)).toMatchObject({ status: "pending", mail: "sending" });
  await age(own, "70 seconds");
  expect(await own.status(requestId)).toMatchObject({ status: "pending", mail: "delayed" });
  await own.resend(requestId);
  await own.addWorker();
  // The first never left, so the second is not "another".
  await expect.poll(() => own.status(requestId)).toMatchObject({ mail: "sent", earlierMailSent: false });
});

test("a deferred resend is delayed, and no longer counts once the first mail is used", async () => {
  const { requestId, email, token } = await system.mailed();
  system.relay.setFault(email, { kind: "defer" });
  const again = await system.resend(requestId);
  await system.attemptOnce(again.requestId, { status: "queued", outbox: { tries: 1 } });
  expect(await system.status(requestId)).toMatchObject({ mail: "delayed", earlierMailSent: true });
  await system.confirm({ token });
  expect(await system.status(again.requestId)).toMatchObject({ status: "verified", mail: "sent" });
});

test("a refusal, a suppression and a bounce look alike, after a cancel too", async () => {
  const [email, sent, bounced] = [uniqueEmail(), await system.mailed(), await system.mailed()];
  const report = { type: "provider.bounced", reason: "mailbox_full", attemptId: bounced.attemptId };
  await recordReports(system.runtime, [{ ...report, caller: stranger() }]);
  system.relay.setFault(email, { kind: "reject" });
  const failed = [bounced];
  for (const reason of ["mailbox_unknown", "suppressed"]) {
    const request = await system.request(email, { externalId: reason });
    await system.attemptOnce(request.requestId, { reason });
    failed.push(request);
  }
  for (const { requestId } of [sent, ...failed]) {
    const mail = requestId === sent.requestId ? "sent" : "undeliverable";
    expect(await system.status(requestId)).toMatchObject({ status: "pending", mail, resendable: true });
    await system.cancel(requestId);
    expect(await system.status(requestId)).toMatchObject({ status: "expired", mail });
  }
});

test("a proof shows, and proves nothing, in its user's earlier requests that came the same way", async () => {
  const email = uniqueEmail();
  const others = [];
  for (const more of [{}, { caller: stranger() }, { externalId: randomUUID() }, {}]) {
    const { requestId } = await system.request(email, more);
    await system.attemptOnce(requestId, { status: "sent" });
    others.push(requestId);
  }
  await system.confirm({ token: system.mailsTo(email)[3].token });
  const later = await system.request(email);
  expect(await Promise.all([...others, later.requestId].map(system.status))).toMatchObject([
    { status: "expired", provenByAnother: true },
    { status: "expired", provenByAnother: false },
    { status: "pending", provenByAnother: false },
    { status: "verified", provenByAnother: false },
    { status: "pending", provenByAnother: false },
  ]);
});
