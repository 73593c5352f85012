import { expect, test, vi } from "vitest";
import { startWorker } from "../worker/main.ts";
import { hostApp } from "./support/callers.ts";
import { systemForTest, uniqueEmail } from "./support/system.ts";

const times = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));
const NO_BUDGETS = {
  POSTPROOF_LIMIT_MAIL_PER_ADDRESS: "1000/1s",
  POSTPROOF_LIMIT_MAIL_PER_INBOX: "1000/1s",
  POSTPROOF_LIMIT_RESEND: "1000/1s",
};

test("several workers keep each user's order", async () => {
  const system = await systemForTest(NO_BUDGETS);
  await times(3, () => system.addWorker());
  await times(10, async () => {
    const email = uniqueEmail();
    let { requestId } = await system.request(email);
    for (let round = 0; round < 12; round++) {
      // Some resends meet the older mail while it is claimed, and others while it waits.
      if (round % 2) await system.attemptOnce(requestId, { outbox: { tries: 1 } });
      ({ requestId } = await system.resend(requestId));
    }
    await system.attemptOnce(requestId, { status: "sent" });
    const sentIds = (await system.story(requestId))
      .filter(({ outbox }) => outbox.sent_at)
      .map(({ id }) => id);
    expect(sentIds.length).toBeGreaterThan(6);
    expect(system.mailsTo(email).map(({ headers }) => headers.get("x-postproof-attempt-id"))).toEqual(
      sentIds,
    );
  });
});

test("requests, confirmations and workers that race on one user never deadlock", async () => {
  const system = await systemForTest(NO_BUDGETS, { worker: false });
  const runtimes = await times(4, () => system.addRuntime());
  const transactions = runtimes.map(({ db }) => vi.spyOn(db, "transaction"));
  await times(2, async (index) => system.hold(await startWorker(runtimes[index])));
  const emails = [uniqueEmail(), uniqueEmail()];
  await system.mailed({ externalId: "one" });
  await times(4, async (index) => {
    for (let round = 0; round < 20; round++) {
      const answers = await Promise.all([
        system.request(emails[(index + round) % 2], { externalId: "one" }, runtimes[index]),
        system.confirm({ token: system.mails.at(-1).token }, runtimes[index]),
      ]);
      expect(answers[0].outcome).toBe("accepted");
    }
  });
  await expect
    .poll(() => system.sql("select from postproof.verification_attempts where seed is not null"))
    .toEqual([]);
  // A deadlock is retried, so no caller would see it.
  const results = transactions.flatMap((spy) => spy.mock.settledResults);
  expect(results.length).toBeGreaterThan(160);
  expect(results.filter(({ type }) => type === "rejected")).toEqual([]);
});

test("the database's time zone changes nothing", async () => {
  const system = await systemForTest();
  const url = new URL(system.environment.DATABASE_URL);
  url.searchParams.set("options", "-c timezone=Pacific/Kiritimati");
  const elsewhere = await system.addRuntime({ DATABASE_URL: url.href });
  const { requestId, token } = await system.mailed();
  const call = { requestId, caller: hostApp() };
  expect((await elsewhere.operations.status(call)).expiresAt).toEqual(
    (await system.status(requestId)).expiresAt,
  );
  expect(await system.confirm({ token }, elsewhere)).toMatchObject({ outcome: "verified" });
});
