import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { BLOG } from "../../test/support/apps.ts";
import { hostApp } from "../../test/support/callers.ts";
import { otherConnection } from "../../test/support/database.ts";
import { skipPauses } from "../../test/support/delivery.ts";
import { rowsRead } from "../../test/support/rows-read.ts";
import { seed } from "../../test/support/seed.ts";
import { systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { correlationIdFrom, newRowId } from "../base/ids.ts";
import { markSent } from "../deliveries/transitions.ts";
import { search } from "../history/search/search.ts";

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

test("an attempt is found by its correlation ID, however that begins", async () => {
  const system = await systemForTest(BLOG, { worker: false });
  const ours = () => correlationIdFrom(undefined);
  for (const app of ["default", "blog"]) {
    for (const correlationId of [
      ours(),
      `${ours()}.2`,
      ours().toUpperCase(),
      newRowId(Date.now() - 60_000),
      randomUUID(),
    ]) {
      await Promise.all(
        [1, 2].map(() => system.request(uniqueEmail(), { caller: hostApp({ app, correlationId }) })),
      );
      const { rows } = await search(system.runtime, [app], { q: correlationId });
      expect(rows.map((row) => row.correlation_id)).toEqual([correlationId, correlationId]);
    }
  }
});

test("an attempt's ID is named as that, though its Message-ID begins with it", async () => {
  const system = await systemForTest({}, { worker: false });
  const [{ id }] = await system.story((await system.request(uniqueEmail())).requestId);
  const matchOf = async (q) => (await search(system.runtime, ["default"], { q })).matched;
  expect([await matchOf(id), await matchOf(`<${id}@example.test>`)]).toEqual([
    ["attempt ID"],
    ["Message-ID"],
  ]);
});

test("a set's outcomes are written without reading a small table whole", async () => {
  const system = await systemForTest({}, { worker: false });
  await seed(system, 2000, 1);
  await system.runtime.db.transaction(async (tx) => {
    const before = await rowsRead(tx);
    markSent(tx, [{ id: randomUUID(), providerMessageId: undefined }]);
    expect((await rowsRead(tx)) - before).toBeLessThan(10);
  });
});

test("a request under a correlation ID of ours adds nothing to the indexes that it can do without", async () => {
  const system = await systemForTest({}, { worker: false });
  await system.request(uniqueEmail(), { caller: hostApp({ correlationId: correlationIdFrom(undefined) }) });
  await system.sql("analyze");
  expect(
    await system.sql(`select relname, reltuples from pg_class
    where relname in ('attempts_by_correlation', 'attempts_by_request_id', 'attempts_by_token', 'outbox_by_own_id') order by 1`),
  ).toMatchObject([{ reltuples: 0 }, { reltuples: 1 }, { reltuples: 0 }, { reltuples: 0 }]);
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
