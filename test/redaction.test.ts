import { expect, test } from "vitest";
import { dumpDatabase } from "./support/database.ts";
import { systemForTest, uniqueEmail } from "./support/system.ts";

test("after failing and succeeding mail, no log or row holds a secret, and no log, event or job an address", async () => {
  const system = await systemForTest();
  const [refused, deferred, dropped, faulty] = Array.from({ length: 4 }, uniqueEmail);
  system.relay.setFault(refused, {
    kind: "reject",
    reply: `550 5.1.1 <${refused.toUpperCase()}> is unknown`,
  });
  system.relay.setFault(deferred, {
    kind: "defer",
    reply: `451 user ${deferred.split("@")[0]} is greylisted`,
  });
  system.relay.setFault(dropped, { kind: "drop" });
  const answers = await Promise.all([refused, deferred, dropped].map((email) => system.request(email)));
  const good = await system.mailed({ externalId: uniqueEmail(), idempotencyKey: uniqueEmail() });
  await system.confirm({ requestId: good.requestId, code: good.code });
  await system.confirm({ token: good.token });
  await system.attemptOnce(answers[0].requestId, { status: "failed" });
  await system.attemptOnce(answers[1].requestId, { reason: "deferred" });
  await system.attemptOnce(answers[2].requestId, { reason: "no_reply" });
  await system.worker.stop();

  // PostgreSQL quotes the whole row when a constraint refuses it.
  await system.sql("alter table postproof.verifications add constraint refuses_all check (false) not valid");
  const error = await system.request(faulty).catch((thrown) => thrown);
  expect(error.message).toBe("SQLSTATE 23514 on refuses_all");
  expect(JSON.stringify(error)).not.toContain(faulty);

  const logs = system.logs.join("");
  const dump = await dumpDatabase(system.environment.DATABASE_URL);
  expect(dump).toContain(good.email);
  for (const { token, code } of system.mails) {
    // Six digits also occur inside IDs and times.
    for (const text of [logs, dump])
      expect(text).not.toMatch(new RegExp(`${token}|(?<![\\w.])${code}(?!\\w)`));
  }
  const rows = await system.sql(
    "select e::text from postproof.history e union all select j::text from postproof_queue.job j",
  );
  expect(JSON.stringify(rows)).toContain("is greylisted");
  for (const text of [logs, JSON.stringify(rows)]) expect(text).not.toMatch(/person-[0-9a-f]/i);
  expect(logs).not.toContain(good.requestId);
  expect(system.logs.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({
      event: "delivery.sent",
      attempt_id: good.attemptId,
      correlation_id: expect.any(String),
      internal_user_id: expect.any(String),
      domain: "example.test",
    }),
  );
});
