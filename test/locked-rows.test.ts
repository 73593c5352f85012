import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { addressKeyOf, parseAddress } from "../lib/base/address.ts";
import { userKeyOfAddress } from "../lib/base/ids.ts";
import { insertBudget, WINDOWS } from "./support/budgets.ts";
import { stranger } from "./support/callers.ts";
import { otherConnection } from "./support/database.ts";
import { systemForFile, systemForTest, uniqueEmail } from "./support/system.ts";

const system = await systemForFile();
const times = (count, work) => Array.from({ length: count }, (_, index) => work(index));
const outcomesOf = async (calls) => new Set((await Promise.all(calls)).map((answer) => answer?.outcome));
const digestOfAddress = (email) => addressKeyOf("default", parseAddress(email));

/**
 * While another session holds what `lock` takes, starts `blocked` amid `count` others, so that they share a set.
 * All of those must end while it waits, and it must end once the lock does. Gives the outcomes of both.
 */
async function whileHeld(lock, blocked, other, count = 40) {
  const holder = await otherConnection(system);
  await holder.query("begin");
  expect((await holder.query(...lock)).rowCount).toBeGreaterThan(0);
  const before = times(count / 2, other);
  const ended = vi.fn();
  const waiting = Promise.all(blocked()).finally(ended);
  const others = await outcomesOf([...before, ...times(count / 2, (index) => other(count / 2 + index))]);
  expect(ended).not.toHaveBeenCalled();
  await holder.query("rollback");
  return { others: [...others], blocked: [...(await outcomesOf(await waiting))] };
}

const budgetsOf = (subject) => ["select from postproof.budgets where subject = $1 for update", [subject]];
const ACCEPTED = { others: ["accepted"], blocked: ["accepted"] };

test.each([
  ["single calls", {}, 40],
  ["public calls", { caller: stranger() }, 40],
  ["a batch", { bulk: true }, 400],
])(
  "among %s, only those for an address whose budget is locked wait, and no set fails",
  async (_, more, count) => {
    const own = await system.addRuntime();
    const email = uniqueEmail();
    await system.request(email, more);
    const transactions = vi.spyOn(own.db, "transaction");
    const outcomes = await whileHeld(
      budgetsOf(digestOfAddress(email)),
      () =>
        times(3, () =>
          system.request(email, { ...more, externalId: more.caller ? undefined : randomUUID() }, own),
        ),
      () => system.request(uniqueEmail(), more, own),
      count,
    );
    expect(outcomes).toEqual(ACCEPTED);
    expect(transactions.mock.settledResults.filter(({ type }) => type === "rejected")).toEqual([]);
    // The tries that met the lock left nothing behind.
    const subject = [digestOfAddress(email)];
    expect(await system.sql(`select distinct used from ${WINDOWS} where subject = $1`, subject)).toEqual([
      { used: 4 },
    ]);
    expect(
      await system.sql("select from postproof.verifications where address_key = $1", subject),
    ).toHaveLength(4);
  },
);

test.each([
  ["budget", (email) => [insertBudget("mail_per_address_with_key", 900, 1), [digestOfAddress(email)]]],
  [
    "user",
    (email) => ["insert into postproof.users (key) values ($1)", [userKeyOfAddress(digestOfAddress(email))]],
  ],
])("a %s that is inserted and not committed keeps only its own request waiting", async (_, insert) => {
  const email = uniqueEmail();
  const outcomes = await whileHeld(
    insert(email),
    () => [system.request(email)],
    () => system.request(uniqueEmail()),
  );
  expect(outcomes).toEqual(ACCEPTED);
});

test.each([
  ["budget for codes", ({ email }) => budgetsOf(digestOfAddress(email))],
  [
    "attempt",
    ({ attemptId }) => ["select from postproof.verification_attempts where id = $1 for update", [attemptId]],
  ],
  [
    "verification",
    ({ email }) => ["select from postproof.verifications where email = $1 for update", [email]],
  ],
])("a locked %s keeps only its own confirmation waiting", async (_, lock) => {
  const [mail, ...others] = await Promise.all(times(11, () => system.mailed()));
  const confirm = ({ requestId, code }) => system.confirm({ requestId, code });
  await confirm({ ...mail, code: mail.code === "000000" ? "000001" : "000000" });
  const outcomes = await whileHeld(
    lock(mail),
    () => [confirm(mail)],
    (index) => confirm(others[index]),
    10,
  );
  expect(outcomes).toEqual({ others: ["verified"], blocked: ["verified"] });
});

test("a locked budget of one IP address keeps only its own calls waiting", async () => {
  const admit = (ipDigest) => system.runtime.operations.admit("request_per_ip", stranger({ ipDigest }));
  await admit("held");
  const outcomes = await whileHeld(
    budgetsOf("held"),
    () => times(5, () => admit("held")),
    () => admit(randomUUID()),
  );
  expect(outcomes).toEqual({ others: [undefined], blocked: [undefined] });
});

test("a locked budget for all public mail keeps no call with an API key waiting", async () => {
  const request = (more) => system.request(uniqueEmail(), more);
  await request({ caller: stranger() });
  const outcomes = await whileHeld(
    budgetsOf("all"),
    () => times(20, () => request({ caller: stranger() })),
    () => request({}),
  );
  expect(outcomes).toEqual(ACCEPTED);
});

test("processes that share one IP address and the budget for public mail all get through, and count exactly", async () => {
  const own = await systemForTest(
    { POSTPROOF_LIMIT_REQUEST_PER_IP: "150/10m", POSTPROOF_LIMIT_PUBLIC_MAIL: "100/1h" },
    { worker: false },
  );
  const runtimes = await Promise.all(times(4, () => own.addRuntime()));
  const outcomes = [];
  await Promise.all(
    times(20, async (index) => {
      const [via, caller] = [runtimes[index % 4], stranger({ ipDigest: "office" })];
      for (const _turn of times(10, Number)) {
        const answer =
          (await via.operations.admit("request_per_ip", caller)) ??
          (await own.request(uniqueEmail(), { caller }, via));
        outcomes.push(answer.budget ?? answer.outcome);
      }
    }),
  );
  const counts = Object.entries(Object.groupBy(outcomes, String)).map(([name, all]) => [name, all.length]);
  expect(Object.fromEntries(counts)).toEqual({ accepted: 100, public_mail: 50, request_per_ip: 50 });
});
