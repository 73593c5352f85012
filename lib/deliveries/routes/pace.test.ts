import { expect, test } from "vitest";
import { updateWindows } from "../../../test/support/budgets.ts";
import { systemForTest, uniqueEmail } from "../../../test/support/system.ts";
import { claimMail } from "../claim.ts";

test("workers share the cap, and every mail still leaves", async () => {
  const system = await systemForTest({ POSTPROOF_MAILS_PER_SECOND: "20" });
  await system.addWorker();
  const startedAt = performance.now();
  await Promise.all(Array.from({ length: 31 }, () => system.request(uniqueEmail(), { bulk: true })));
  await expect.poll(() => system.mails).toHaveLength(31);
  // A slow machine can only make it longer. Two workers with a cap each would take half as long.
  expect(performance.now() - startedAt).toBeGreaterThan(1490);
});

test("the next slot goes to a single request, however much bulk mail waits", async () => {
  const system = await systemForTest({ POSTPROOF_MAILS_PER_SECOND: "1" }, { worker: false });
  await Promise.all(Array.from({ length: 5 }, () => system.request(uniqueEmail(), { bulk: true })));
  const email = uniqueEmail();
  await system.request(email);
  const claim = async () =>
    (
      await claimMail(system.runtime, {
        app: "default",
        route: "default",
        mailsPerSecond: 1,
        free: 10,
        background: 8,
      })
    ).claims;
  expect(await claim()).toMatchObject([{ email }]);

  await system.sql("update postproof.routes set next_slot_at = now() + interval '1 hour'");
  expect(await claim()).toEqual([]);
  // Time without mail earns no burst.
  await system.sql("update postproof.routes set next_slot_at = now() - interval '1 hour'");
  expect(await claim()).toHaveLength(1);
});

test("bulk mail beyond what a capped route can send in time is refused up front, and single mail is not", async () => {
  const system = await systemForTest({ POSTPROOF_MAILS_PER_SECOND: "1" }, { worker: false });
  const [email, once] = [uniqueEmail(), { bulk: true, idempotencyKey: "first" }];
  const { requestId } = await system.request(email, once);
  await system.sql(updateWindows({ used: 6479 }, "kind = 'bulk_mail'"));
  const bulk = () => system.request(uniqueEmail(), { bulk: true });
  expect([await bulk(), await bulk()]).toMatchObject([
    { outcome: "accepted" },
    { outcome: "rate_limited", budget: "bulk_mail", retryAfterSeconds: expect.closeTo(7200, -3) },
  ]);
  expect(await system.request(email, once)).toMatchObject({ requestId });
  expect(await system.request(uniqueEmail())).toMatchObject({ outcome: "accepted" });
});
