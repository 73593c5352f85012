import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { expireNow } from "../../cli/local/expire-now.ts";
import { stranger } from "../../test/support/callers.ts";
import { systemForFile, systemForTest, uniqueEmail } from "../../test/support/system.ts";

const system = await systemForFile();
const runtimes = await Promise.all(Array.from({ length: 5 }, () => system.addRuntime()));
const race = (work) =>
  Promise.all(Array.from({ length: 50 }, (_, index) => work(runtimes[index % 5], index)));
const otherCode = (code, step = 1) => String((Number(code) + step) % 1e6).padStart(6, "0");

test("a link confirms once, and the history tells it", async () => {
  const { token, requestId } = await system.mailed();
  expect(await system.confirm({ token })).toMatchObject({ outcome: "verified" });
  expect(await system.confirm({ token })).toMatchObject({ outcome: "rejected", reason: "used" });
  const [attempt] = await system.story(requestId);
  expect(attempt.events.map((event) => event.type)).toEqual([
    "attempt.created",
    "outbox.committed",
    "delivery.claimed",
    "delivery.sent",
    "token.consumed",
    "token.rejected",
  ]);
});

test("50 racing confirmations give one success", async () => {
  const { token, code, requestId } = await system.mailed();
  const answers = await race((via, index) =>
    system.confirm(index % 20 ? { token } : { requestId, code }, via),
  );
  expect(answers.filter(({ outcome }) => outcome === "verified")).toHaveLength(1);
  expect(answers.filter(({ reason }) => reason === "used")).toHaveLength(49);
});

test("50 racing wrong codes spend the budget and no more; the link still works", async () => {
  const { token, code, requestId } = await system.mailed();
  const answers = await race((via, index) =>
    system.confirm({ requestId, code: otherCode(code, index + 1) }, via),
  );
  expect(answers.filter(({ reason }) => reason === "wrong_code")).toHaveLength(5);
  expect(answers.filter(({ outcome }) => outcome === "rate_limited")).toHaveLength(45);
  expect(await system.confirm({ requestId, code })).toMatchObject({ outcome: "rate_limited" });
  expect(await system.confirm({ token })).toMatchObject({ outcome: "verified" });
});

test("no resend resets the code budget, and while it is spent a code-only mail carries a link", async () => {
  const { email, token, code, requestId } = await system.mailed({ method: "code" });
  expect(token).toBeUndefined();
  for (const step of [1, 2, 3, 4, 5]) await system.confirm({ requestId, code: otherCode(code, step) });
  await system.resend(requestId);
  const second = await system.mailTo(email, 2);
  expect(await system.confirm({ requestId, code: second.code })).toMatchObject({ outcome: "rate_limited" });
  expect(await system.confirm({ token: second.token })).toMatchObject({ outcome: "verified" });
});

test("the link works before `sent` is written, and the late write does not undo it", async () => {
  const relayMayAnswer = Promise.withResolvers();
  const own = await systemForTest({}, { beforeAccepting: () => relayMayAnswer.promise });
  const email = uniqueEmail();
  const { requestId } = await own.request(email);
  const { token } = await own.mailTo(email);
  expect(await own.story(requestId)).toMatchObject([{ status: "sending", outbox: { sent_at: null } }]);
  expect(await own.confirm({ token })).toMatchObject({ outcome: "verified" });
  relayMayAnswer.resolve();
  await own.attemptOnce(requestId, { status: "confirmed", outbox: { sent_at: expect.any(String) } });
});

test("an expired link fails while the expiry job is stopped, and the job marks it later", async () => {
  const own = await systemForTest();
  const { token, code, requestId, attemptId } = await own.mailed();
  await own.worker.stop();
  await expireNow(own.runtime.db, attemptId);
  expect(await own.confirm({ token })).toMatchObject({ reason: "expired" });
  expect(await own.confirm({ requestId, code })).toMatchObject({ reason: "expired" });
  expect(await own.status(requestId)).toMatchObject({ status: "expired", delivery: "sent" });
  await own.addWorker();
  await own.attemptOnce(requestId, { status: "expired" });
});

test("a code proves only the verification that sent it", async () => {
  const first = await system.mailed({ externalId: randomUUID() });
  const second = await system.request(first.email, { externalId: randomUUID() });
  expect(await system.confirm({ requestId: second.requestId, code: first.code })).toMatchObject({
    reason: "wrong_code",
  });
});

test("the last proven address stands until the new one is proven", async () => {
  const externalId = randomUUID();
  const first = await system.mailed({ externalId });
  await system.confirm({ token: first.token });
  const second = await system.mailed({ externalId });
  expect(await system.status(first.requestId)).toMatchObject({ status: "verified", current: true });
  await system.confirm({ token: second.token });
  expect(await system.status(first.requestId)).toMatchObject({ status: "verified", current: false });
});

test("a cancel kills link and code, but takes no proof back", async () => {
  const [open, proven] = await Promise.all([system.mailed(), system.mailed()]);
  await system.confirm({ token: proven.token });
  expect(await system.cancel(open.requestId)).toEqual({ outcome: "cancelled" });
  expect(await system.cancel(proven.requestId)).toEqual({ outcome: "already_verified" });
  expect(await system.confirm({ token: open.token })).toMatchObject({ reason: "revoked" });
  expect(await system.confirm({ requestId: open.requestId, code: open.code })).toMatchObject({
    reason: "revoked",
  });
  expect(await system.resend(open.requestId)).toMatchObject({ outcome: "not_resendable" });
});

test("what a stranger adds to one history is bounded", async () => {
  const { token, requestId } = await system.mailed();
  const open = () => system.runtime.operations.openLink({ token, caller: stranger() });
  await Promise.all(Array.from({ length: 200 }, open));
  const [{ events }] = await system.story(requestId);
  expect(events.filter(({ type }) => type === "link.opened")).toHaveLength(20);
});

test("a link that expires while it is being confirmed proves nothing, and the rest of its set does", async () => {
  const [late, timely] = await Promise.all([system.mailed(), system.mailed()]);
  const own = await system.addRuntime();
  const { transaction } = own.db;
  const expire = vi
    .fn()
    .mockImplementationOnce(() =>
      system.sql("update postproof.verification_attempts set expires_at = now() where id = $1", [
        late.attemptId,
      ]),
    );
  /** The answers of the first round trip reach the set only once the link has expired. */
  function slowly(tx) {
    const run = (...statement) =>
      tx.run(...statement).then(async (rows) => {
        if (rows[0] && "usable" in rows[0]) await expire();
        return rows;
      });
    return { ...tx, run };
  }
  vi.spyOn(own.db, "transaction").mockImplementation((work) => transaction((tx) => work(slowly(tx))));

  const answers = await Promise.all([late, timely].map(({ token }) => system.confirm({ token }, own)));
  expect(answers).toMatchObject([{ reason: "expired" }, { outcome: "verified" }]);
  const [[lateStory], [timelyStory]] = await Promise.all(
    [late, timely].map(({ requestId }) => system.story(requestId)),
  );
  const proofsIn = ({ events }) => events.filter(({ type }) => type === "token.consumed").length;
  expect([proofsIn(lateStory), proofsIn(timelyStory)]).toEqual([0, 1]);
});
