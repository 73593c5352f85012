import { expect, test, vi } from "vitest";
import { otherConnection } from "../../test/support/database.ts";
import { systemWithHostApp } from "../../test/support/host-app.ts";
import { systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { createActions } from "./actions.ts";
import { ticketNumbersIn } from "./ticket-numbers.ts";

test("support sees why, sends a webhook again and lifts a suppression, each with its audit row", async () => {
  const { app, system } = await systemWithHostApp();
  const actions = createActions(system.runtime);
  const actOn = ({ id }) => ({
    actor: "sam@acme.example",
    apps: ["default"],
    attempt_id: id,
    reason: "Ticket 7",
  });

  app.answer = (response) => response.writeHead(500).end();
  const { requestId, token } = await system.mailed();
  await system.confirm({ token });
  const untold = await system.attemptOnce(requestId, { diagnosis: { code: "host_not_told" } });
  app.answer = (response) => response.end();
  expect(await actions.resendWebhook(actOn(untold))).toEqual({ outcome: "done" });
  await system.attemptOnce(requestId, { diagnosis: { code: "verified" } });

  const email = uniqueEmail();
  system.relay.setFault(email, { kind: "reject", times: 1 });
  await system.attemptOnce((await system.request(email)).requestId, { status: "failed" });
  const again = await system.request(email);
  const withheld = await system.attemptOnce(again.requestId, { diagnosis: { code: "suppressed" } });
  expect(await actions.liftSuppression(actOn(withheld))).toEqual({ outcome: "done" });
  await actions.resend(actOn(withheld));
  await system.mailTo(email);

  expect(await system.sql("select action, target from postproof.audit_log order by id limit 2")).toEqual([
    { action: "webhook.resend", target: untold.id },
    { action: "suppression.lift", target: withheld.id },
  ]);
});

test.each([
  ["resend", "own"],
  ["cancel", "own"],
  ["liftSuppression", "own"],
  ["resendWebhook", "own"],
  ["resetBudgets", "own"],
  ["resetBudgets", "namesake"],
])("%s writes nothing while the %s user is locked, and holds up no other act", async (name, locked) => {
  const system = await systemForTest({}, { worker: false });
  const attemptOf = async (email, externalId) =>
    (await system.story((await system.request(email, { externalId })).requestId))[0].id;
  const email = uniqueEmail();
  const [own, , stranger] = [
    await attemptOf(email, "own"),
    await attemptOf(email, "namesake"),
    await attemptOf(uniqueEmail(), "stranger"),
  ];
  const transactions = vi.spyOn(system.runtime.db, "transaction");
  const action = createActions(system.runtime)[name];
  const actOn = (attempt_id) =>
    action({ actor: "sam@acme.example", apps: ["default"], attempt_id, reason: "Ticket 7" });
  const audited = async () =>
    (await system.sql("select target from postproof.audit_log order by id")).map(({ target }) => target);

  const other = await otherConnection(system);
  await other.query("begin");
  await other.query("select from postproof.users where external_id = $1 for no key update", [locked]);
  const waiting = actOn(own);
  await expect.poll(() => transactions.mock.calls.length).toBeGreaterThan(2);
  await actOn(stranger);
  expect(await audited()).toEqual([stranger]);
  await other.query("commit");
  await waiting;
  expect(await audited()).toEqual([stranger, own]);
});

test("a reset of budgets shows on the newest mail of each user who asked for the address", async () => {
  const system = await systemForTest({}, { worker: false });
  const email = uniqueEmail();
  const [first, second] = [await system.request(email, { externalId: "1" }), await system.request(email)];
  await system.resend(first.requestId);
  const [{ id }] = await system.story(first.requestId);
  await createActions(system.runtime).resetBudgets({
    actor: "sam@acme.example",
    apps: ["default"],
    attempt_id: id,
    reason: "7",
  });
  const attempts = [...(await system.story(first.requestId)), ...(await system.story(second.requestId))];
  expect(attempts.map(({ events }) => events.at(-1).type === "budgets.reset")).toEqual([false, true, true]);
});

test("a reason keeps a ticket's number, and no code that is typed as one", async () => {
  const system = await systemForTest();
  const [own, strangers] = [await system.mailed(), await system.mailed()];
  await system.confirm({ token: own.token });
  const ticket = ["482113", "482114", "482115"].find((one) => one !== own.code && one !== strangers.code);
  await createActions(system.runtime).resetBudgets({
    actor: "sam@acme.example",
    apps: ["default"],
    attempt_id: (await system.story(own.requestId))[0].id,
    reason: `Ticket #${ticket}: #${own.code}, #${strangers.code}`,
  });
  expect(await system.sql("select reason from postproof.audit_log where action = 'budgets.reset'")).toEqual([
    { reason: `Ticket #${ticket}: #***, #***` },
  ]);
});

test("only three numbers are tried against the codes, and none where there are too many codes", async () => {
  const system = await systemForTest({}, { worker: false });
  for (let mail = 0; mail < 2; mail++) await system.request(uniqueEmail());
  const { db, settings } = system.runtime;
  const reason = { reason: "#482113 #482114 #482115 #482116", apps: ["default"], addressKey: "0".repeat(32) };
  const kept = (secrets) => db.transaction((tx) => ticketNumbersIn(tx, secrets, reason));
  expect(await kept(settings.POSTPROOF_SECRET)).toEqual(["482113", "482114", "482115"]);
  expect(await kept(Array(5000).fill(settings.POSTPROOF_SECRET[0]))).toEqual([]);
});
