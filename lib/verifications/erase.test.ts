import { expect, test } from "vitest";
import { hostApp, stranger } from "../../test/support/callers.ts";
import { dumpDatabase } from "../../test/support/database.ts";
import { systemWithHostApp } from "../../test/support/host-app.ts";
import { systemForFile, systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { addWeb } from "../../test/support/web.ts";
import { addressKeyOf, parseAddress } from "../base/address.ts";
import { userKeyOfId } from "../base/ids.ts";
import { readSuppressions } from "../deliveries/suppressions/read.ts";

const shared = await systemForFile();
const { api } = await addWeb(shared);

const erase = ({ runtime }, externalId) =>
  runtime.operations.eraseUser({ externalId, caller: hostApp({ correlationId: "erasure" }) });

test.each(["42", "auth0|5f7c", "a/b c?d#e", "100%25", "zoë@example.test"])(
  "user %s is read and erased over HTTP",
  async (user_id) => {
    const [path, email] = [`/users/${encodeURIComponent(user_id)}`, uniqueEmail()];
    await api("POST", "/verifications", { email, user_id });
    expect((await api("GET", path)).body).toEqual({ user_id, email: null, verified_at: null, source: null });
    const { token } = await shared.mailTo(email);
    const { verified_at } = (await api("POST", "/verifications/confirm", { token })).body;
    expect((await api("GET", path)).body).toEqual({ user_id, email, verified_at, source: "proven" });

    for (const method of ["GET", "DELETE"]) {
      expect((await api(method, path, undefined, { key: null })).status).toBe(401);
    }
    const erased = { status: 200, body: { status: "erased", user_id } };
    expect(await api("DELETE", path)).toMatchObject(erased);
    expect(await api("DELETE", path)).toMatchObject(erased);
    expect((await api("GET", path)).status).toBe(404);
  },
);

test("a user ID that cannot be one is named", async () => {
  expect((await api("GET", "/users/a%00b")).body).toMatchObject({
    status: 422,
    errors: [{ field: "user_id" }],
  });
});

/** Those that a dump holds. It writes most digests with hyphens. */
async function tracesIn({ environment }, traces) {
  const dump = await dumpDatabase(environment.DATABASE_URL);
  return traces.filter((trace) => dump.includes(trace) || dump.replaceAll("-", "").includes(trace));
}

test("a dump holds no trace of the user, and their links are dead", async () => {
  const { app, system } = await systemWithHostApp({ POSTPROOF_LIMIT_RESEND: "1/1h" });
  app.answer = (response) => response.writeHead(500).end();
  const [proven, dead, pending] = ["proven", "dead", "pending"].map((name) => `${name}@${name}-mail.example`);
  const asking = { externalId: "erase-me", metadata: { name: "Fay Lin" } };
  const { requestId: provenId } = await system.request(proven, asking);
  await system.confirm({ requestId: provenId, code: (await system.mailTo(proven)).code });
  system.relay.setFault(dead, { kind: "reject", reply: `550 5.1.1 ${dead} is unknown` });
  await system.attemptOnce((await system.request(dead, asking)).requestId, { status: "failed" });
  const { requestId } = await system.request(pending, { ...asking, idempotencyKey: "k" });
  const { token } = await system.mailTo(pending);
  await system.attemptOnce((await system.resend(requestId)).requestId, { status: "sent" });
  expect(await system.resend(requestId)).toMatchObject({ outcome: "rate_limited" });
  const refused = "refused@refused-mail.example";
  await system.request(refused, { ...asking, idempotencyKey: "k" });

  const [{ verification_id }] = await system.story(requestId);
  const keys = [proven, refused].map((email) => addressKeyOf("default", parseAddress(email)));
  const traces = [
    ...keys,
    "-mail.example",
    "Fay Lin",
    "erase-me",
    userKeyOfId("default", "erase-me"),
    verification_id,
  ];
  const found = () => tracesIn(system, traces);
  expect(await found()).toEqual(traces);
  await erase(system, "erase-me");
  expect(await found()).toEqual([]);
  expect(await system.sql("select from postproof.webhook_outbox")).toEqual([]);
  expect(await system.confirm({ token })).toMatchObject({ outcome: "rejected", reason: "unknown" });
});

test("mail that waits leaves no job behind", async () => {
  const system = await systemForTest({}, { worker: false });
  await system.request("someone@waiting-mail.example", { externalId: "a" });
  await system.request(uniqueEmail(), { externalId: "b" });
  await erase(system, "a");
  expect(await dumpDatabase(system.environment.DATABASE_URL)).not.toContain("waiting-mail.example");
  expect(await system.sql("select from postproof_queue.job")).toHaveLength(1);
});

test("mail that waits does not leave, and mail under way leaves a dead link and no record", async () => {
  const system = await systemForTest({ POSTPROOF_SMTP_CONNECTIONS: "1" });
  const [underWay, waiting, later] = [uniqueEmail(), uniqueEmail(), uniqueEmail()];
  system.relay.setFault(underWay, { kind: "stall", at: "recipient" });
  await system.attemptOnce((await system.request(underWay, { externalId: "a" })).requestId, {
    status: "sending",
  });
  await system.request(waiting, { externalId: "b" });
  await Promise.all([erase(system, "a"), erase(system, "b")]);

  system.relay.setFault(underWay, undefined);
  await system.attemptOnce((await system.request(later)).requestId, { status: "sent" });
  expect(system.relay.tries(waiting)).toBe(0);
  expect(await system.confirm({ token: (await system.mailTo(underWay)).token })).toMatchObject({
    reason: "unknown",
  });
  expect(await dumpDatabase(system.environment.DATABASE_URL)).not.toContain(underWay);
});

test("another user of the same address keeps what is theirs", async () => {
  const email = uniqueEmail();
  shared.relay.setFault(email, { kind: "reject", reply: "550 5.1.1 No such user" });
  const { requestId } = await shared.request(email, { externalId: "stays" });
  await shared.attemptOnce(requestId, { status: "failed" });
  await shared.request(email, { externalId: "goes" });
  await erase(shared, "goes");
  expect(await shared.story(requestId)).toHaveLength(1);
  expect(
    await readSuppressions(shared.runtime.db, [addressKeyOf("default", parseAddress(email))]),
  ).toHaveLength(1);
});

test("erasure buys no fresh mail to an address that the user never proved, and lifts no suppression", async () => {
  const email = uniqueEmail();
  shared.relay.setFault(email, { kind: "reject", reply: "550 5.1.1 No such user" });
  for (let round = 0; round < 5; round++) {
    const { requestId } = await shared.request(email, { externalId: "pest" });
    await shared.attemptOnce(requestId, { reason: round === 0 ? "mailbox_unknown" : "suppressed" });
    await erase(shared, "pest");
  }
  expect(await shared.request(email, { externalId: "pest" })).toMatchObject({ outcome: "rate_limited" });
  await erase(shared, "pest");
  await shared.runtime.operations.eraseUser({
    address: parseAddress(email),
    caller: hostApp({ correlationId: "erasure" }),
  });
  expect(await tracesIn(shared, [addressKeyOf("default", parseAddress(email))])).toEqual([]);
});

test("erasure buys no fresh guesses at an address that the user never proved", async () => {
  const email = uniqueEmail();
  const guess = async () => {
    const { requestId } = await shared.request(email, { externalId: "guesser", method: "link" });
    const { outcome } = await shared.confirm({ requestId, code: "000000" });
    await shared.sql("delete from postproof.budgets where family::text like 'mail%'");
    await erase(shared, "guesser");
    return outcome;
  };
  for (let round = 0; round < 5; round++) expect(await guess()).toBe("rejected");
  expect(await guess()).toBe("rate_limited");
});

test("erasures that race with the user's own calls all end well", async () => {
  const other = await shared.addRuntime();
  await Promise.all(
    Array.from({ length: 20 }, async (_, index) => {
      const [externalId, email] = [`racer-${index}`, uniqueEmail()];
      const { requestId } = await shared.request(email, { externalId });
      const { token } = await shared.mailTo(email);
      await Promise.all([
        shared.runtime.operations.openLink({ token, caller: hostApp({ correlationId: "visit" }) }),
        shared.resend(requestId),
        erase({ runtime: other }, externalId),
        shared.confirm({ token }),
      ]);
      expect(await shared.story(requestId)).toEqual([]);
    }),
  );
});

test("what was asked without a user ID is erased by its address, and a user of that address stays", async () => {
  const [alone, ofUser] = [uniqueEmail(), uniqueEmail()];
  await shared.request(alone, { caller: stranger() });
  await shared.confirm({ token: (await shared.mailTo(alone)).token });
  await api("POST", "/verifications", { email: alone, method: "wrong" });
  const { requestId } = await shared.request(ofUser, { externalId: "has-an-id" });

  for (const email of [alone.toUpperCase(), ofUser]) {
    expect((await api("POST", "/addresses/erase", { email })).body).toEqual({ status: "erased" });
  }
  expect(await tracesIn(shared, [alone, addressKeyOf("default", parseAddress(alone))])).toEqual([]);
  expect(await shared.story(requestId)).toHaveLength(1);
});
