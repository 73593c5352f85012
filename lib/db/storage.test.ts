import { expect, test } from "vitest";
import { hostApp } from "../../test/support/callers.ts";
import { otherConnection } from "../../test/support/database.ts";
import { skipPauses } from "../../test/support/delivery.ts";
import { systemForTest, uniqueEmail } from "../../test/support/system.ts";

const storedTypes = async ({ sql }) =>
  (await sql("select type from postproof.events order by id")).map(({ type }) => type);

test("a mail that is sent at once and confirmed stores no event, and its history has all five", async () => {
  const system = await systemForTest();
  const { requestId, token } = await system.mailed({ caller: hostApp({ correlationId: "asking" }) });
  await system.confirm({ token, caller: hostApp({ correlationId: "confirming" }) });

  const [{ events }] = await system.story(requestId);
  expect(events).toMatchObject([
    { type: "attempt.created", correlation_id: "asking", reason: null },
    { type: "outbox.committed", correlation_id: "asking" },
    { type: "delivery.claimed", correlation_id: "asking", route: "default" },
    {
      type: "delivery.sent",
      correlation_id: "asking",
      route: "default",
      detail: expect.stringMatching(/^250/),
    },
    { type: "token.consumed", correlation_id: "confirming", reason: "link" },
  ]);
  expect(await storedTypes(system)).toEqual([]);
});

test("later tries are stored, and follow the first in the history", async () => {
  const system = await systemForTest();
  const email = uniqueEmail();
  system.relay.setFault(email, { kind: "defer", times: 1 });
  const { requestId } = await system.request(email);
  await system.attemptOnce(requestId, { outbox: { tries: expect.toSatisfy((tries) => tries > 0) } });
  await skipPauses(system);
  await system.attemptOnce(requestId, { status: "sent" });

  const later = ["delivery.retried", "delivery.claimed", "delivery.sent"];
  const [{ events }] = await system.story(requestId);
  expect(events.map(({ type }) => type)).toEqual([
    "attempt.created",
    "outbox.committed",
    "delivery.claimed",
    ...later,
  ]);
  expect(await storedTypes(system)).toEqual(later);
});

test("no index holds what a claim changes in an attempt", async () => {
  const system = await systemForTest({}, { worker: false });
  await system.request(uniqueEmail());
  const client = await otherConnection(system);
  await client.query(
    "begin; update postproof.verification_attempts set status = 'sending', expires_at = now()",
  );
  const { rows } = await client.query(
    "select n_tup_hot_upd::int as updates from pg_stat_xact_user_tables where relname = 'verification_attempts'",
  );
  expect(rows).toEqual([{ updates: 1 }]);
});
