import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { stranger } from "../../test/support/callers.ts";
import { otherConnection } from "../../test/support/database.ts";
import { systemForFile, systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { parseAddress } from "../base/address.ts";
import { requestVerifications } from "./request.ts";

const system = await systemForFile();
const times = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));

const TABLES = ["users", "verifications", "verification_attempts", "budgets", "email_outbox"]
  .map((name) => `postproof.${name}`)
  .concat("postproof_queue.job");
const rowCounts = ({ sql }) =>
  Promise.all(TABLES.map(async (table) => (await sql(`select count(*)::int from ${table}`))[0].count));

test("50 racing requests with one key give one attempt, one mail and one use of the budget", async () => {
  const runtimes = await times(5, () => system.addRuntime());
  const [email, idempotencyKey] = [uniqueEmail(), randomUUID()];
  const answers = await times(50, (index) => system.request(email, { idempotencyKey }, runtimes[index % 5]));

  expect(answers.map(({ outcome }) => outcome)).toEqual(new Array(50).fill("accepted"));
  const [requestId, ...others] = new Set(answers.map((answer) => answer.requestId));
  expect(others).toEqual([]);
  await system.attemptOnce(requestId, { status: "sent" });
  expect(await system.story(requestId)).toHaveLength(1);
  expect(system.mailsTo(email)).toHaveLength(1);

  const more = await times(5, () => system.request(email));
  expect(more.map(({ outcome }) => outcome)).toEqual([...new Array(4).fill("accepted"), "rate_limited"]);
});

test("a key with another body is refused, and the order of metadata does not make another body", async () => {
  const [email, call] = [uniqueEmail(), { idempotencyKey: "k", externalId: randomUUID() }];
  const first = await system.request(email, { ...call, metadata: { a: 1, b: 2 } });
  expect(await system.request(email, { ...call, metadata: { b: 2, a: 1 } })).toMatchObject({
    requestId: first.requestId,
  });
  expect(await system.request(uniqueEmail(), call)).toEqual({ outcome: "idempotency_key_reused" });
  expect(await system.status(first.requestId)).toMatchObject({ status: "pending" });
});

test.each(TABLES)("a failed write to %s leaves nothing", async (table) => {
  const broken = await systemForTest({}, { worker: false });
  await broken.sql(`alter table ${table} add constraint refuses_all check (false)`);
  await expect(broken.request(uniqueEmail())).rejects.toThrow("refuses_all");
  expect(await rowCounts(broken)).toEqual(TABLES.map(() => 0));
});

test("one bad item does not fail the others of its set", async () => {
  const own = await systemForTest({}, { worker: false });
  await own.sql("alter table postproof.verifications add check (domain <> 'bad.example.test')");
  const emails = Array.from({ length: 20 }, (_, index) =>
    index === 7 ? "a@bad.example.test" : uniqueEmail(),
  );
  const answers = await Promise.allSettled(emails.map((email) => own.request(email)));
  expect(answers.map(({ status }) => status)).toEqual(
    emails.map((_, i) => (i === 7 ? "rejected" : "fulfilled")),
  );
  expect(await own.sql("select from postproof.email_outbox")).toHaveLength(19);
});

test("a locked user waits alone, and is served when the lock ends", async () => {
  const [email, externalId] = [uniqueEmail(), randomUUID()];
  await system.request(email, { externalId });
  const holder = await otherConnection(system);
  await holder.query("begin");
  await holder.query("select from postproof.users where external_id = $1 for update", [externalId]);

  const waiting = system.request(email, { externalId });
  const other = system.request(uniqueEmail());
  expect(await Promise.race([waiting.then(() => "locked"), other.then(() => "free")])).toBe("free");
  await holder.query("commit");
  expect(await waiting).toMatchObject({ outcome: "accepted" });
});

test("a refused request leaves no user behind, and does not lengthen the wait", async () => {
  const own = await systemForTest({ POSTPROOF_LIMIT_MAIL_PER_ADDRESS: "1/1h" }, { worker: false });
  const email = uniqueEmail();
  await own.request(email);
  const budgets = () => own.sql("select * from postproof.budgets order by subject, family");
  const before = [await rowCounts(own), await budgets()];
  expect(await own.request(email, { externalId: "new" })).toMatchObject({ outcome: "rate_limited" });
  expect([await rowCounts(own), await budgets()]).toEqual(before);
});

test("strangers cannot spend the host app's mail budget for an address", async () => {
  const email = uniqueEmail();
  const strangers = await times(6, () => system.request(email, { caller: stranger() }));
  expect(strangers.at(-1)).toMatchObject({ budget: "mail_per_address_without_key" });
  expect(await system.request(email)).toMatchObject({ outcome: "accepted" });
});

test("a user whose ID is an address is not the user of that address", async () => {
  const email = uniqueEmail();
  const plain = await system.request(email);
  await system.request(uniqueEmail(), { externalId: email });
  expect(await system.status(plain.requestId)).toMatchObject({ status: "pending" });
});

test("of two addresses asked at once, only the later can be proven", async () => {
  const [externalId, later] = [randomUUID(), uniqueEmail()];
  const [first, second] = await Promise.all(
    [uniqueEmail(), later].map((email) => system.request(email, { externalId })),
  );
  expect(await system.status(first.requestId)).toMatchObject({ status: "expired", resendable: false });
  const { token, code } = await system.mailTo(later);
  expect(await system.confirm({ requestId: first.requestId, code })).toMatchObject({ outcome: "rejected" });
  expect(await system.confirm({ token })).toMatchObject({
    target: { email: later, requestId: second.requestId },
  });
});

test("without a key, a new, a pending, a verified and a suppressed address take the same statements", async () => {
  const [pending, verified, suppressed] = [await system.mailed(), await system.mailed(), uniqueEmail()];
  await system.confirm({ token: verified.token });
  system.relay.setFault(suppressed, { kind: "reject", reply: "550 5.1.1 No such user" });
  await system.attemptOnce((await system.request(suppressed)).requestId, { status: "failed" });

  async function statementsFor(email) {
    const texts = [];
    const noting = (run) => (statement, values) => {
      texts.push(statement.text ?? statement);
      return run(statement, values);
    };
    const { db } = system.runtime;
    const transaction = (work) =>
      db.transaction((tx) =>
        work({ ...tx, run: noting(tx.run), query: noting(tx.query), write: noting(tx.write) }),
      );
    const request = { caller: stranger(), address: parseAddress(email) };
    const answers = await requestVerifications({ ...system.runtime, db: { transaction } }, [request]);
    expect(answers).toMatchObject([{ outcome: "accepted" }]);
    return texts;
  }
  const forNew = await statementsFor(uniqueEmail());
  for (const email of [pending.email, verified.email, suppressed]) {
    expect(await statementsFor(email)).toEqual(forNew);
  }
});
