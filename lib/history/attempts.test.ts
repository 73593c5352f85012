import { expect, test } from "vitest";
import { BLOG } from "../../test/support/apps.ts";
import { hostApp } from "../../test/support/callers.ts";
import { rowsRead } from "../../test/support/rows-read.ts";
import { seed } from "../../test/support/seed.ts";
import { systemForFile, uniqueEmail } from "../../test/support/system.ts";
import { findAttempts, findAttemptsOfEach } from "./attempts.ts";
import { findPage } from "./search/find.ts";
import { search } from "./search/search.ts";

const COUNT = 3000;
const system = await systemForFile(BLOG, { worker: false });
const { db } = system.runtime;

// A host app has begun to send one correlation ID with every call, and the statistics do not know it yet.
// A third of the attempts have it as their own, and the others on their confirmation, several events or both.
// Many share a millisecond.
await seed(system, COUNT, 0.00001);
for (const table of ["events", "verification_attempts"])
  await system.sql(`alter table postproof.${table} set (autovacuum_enabled = false)`);
await system.sql(`update postproof.verification_attempts set created_at = created_at::timestamptz(3),
  correlation_id = case when substr(correlation_id, 6)::int % 3 = 0 then 'same' else correlation_id end`);
await system.sql(`insert into postproof.events (attempt_id, type, correlation_id)
  select id, 'link.opened', 'same' from postproof.verification_attempts, generate_series(1, 2)
  where correlation_id <> 'same' and (status <> 'confirmed' or correlation_id like '%2')`);
await system.sql(`update postproof.verification_attempts set confirmed_correlation_id = 'same'
  where correlation_id <> 'same' and status = 'confirmed'`);
const oldestFirst = (await system.sql("select id from postproof.verification_attempts order by id")).map(
  ({ id }) => id,
);

async function allPages(read) {
  const ids = [];
  for (let cursor = ""; cursor !== null; ) {
    const { attempts, rows, next_cursor } = await read(cursor || undefined);
    ids.push(...(attempts ?? rows).map(({ id }) => id));
    cursor = next_cursor;
  }
  return ids;
}

test("paging by correlation ID reaches every attempt once, by its own or by an event's", async () => {
  const filter = { by: "correlationId", value: "same" };
  expect(
    await allPages((cursor) => findAttempts(system.runtime, { app: "default" }, filter, { cursor })),
  ).toEqual(oldestFirst);
  expect(await allPages((cursor) => search(system.runtime, ["default"], { q: "same", cursor }, 333))).toEqual(
    oldestFirst.toReversed(),
  );
});

test.each(["oldest first", "newest first"])("a page %s reads little more than it gives", async (order) => {
  const query = { apps: ["default"], terms: [{ kind: "correlation ID", value: "same" }], order };
  const { next_cursor } = await db.transaction((tx) => findPage(tx, { ...query, size: 900 }));
  for (const cursor of [undefined, next_cursor]) {
    await db.transaction(async (tx) => {
      const before = await rowsRead(tx);
      expect((await findPage(tx, { ...query, cursor, size: 10 })).ids).toHaveLength(10);
      expect((await rowsRead(tx)) - before).toSatisfy((rows) => rows >= 10 && rows < 200);
    });
  }
});

test("an app that uses the same correlation ID finds its own attempts without reading the other's", async () => {
  const as = (correlationId) => ({ caller: hostApp({ app: "blog", correlationId }) });
  await system.request(uniqueEmail(), as("same"));
  const { requestId } = await system.request(uniqueEmail(), as("other"));
  await system.runtime.operations.cancel({ requestId, ...as("same") });
  const query = { apps: ["blog"], terms: [{ kind: "correlation ID", value: "same" }], order: "oldest first" };
  await db.transaction(async (tx) => {
    const before = await rowsRead(tx);
    expect((await findPage(tx, { ...query, size: 10 })).ids).toHaveLength(2);
    expect((await rowsRead(tx)) - before).toBeLessThan(50);
  });
  const filter = { by: "correlationId", value: "same" };
  const { attempts } = await findAttempts(system.runtime, { app: "blog" }, filter);
  expect(
    attempts.map(({ correlation_id, events }) => [correlation_id, events.at(-1).correlation_id]),
  ).toEqual([
    ["same", "same"],
    ["other", "same"],
  ]);
  expect(system.logs.join()).not.toContain("blog/");
});

test("the API takes only a whole request ID", async () => {
  const { requestId } = await system.request(uniqueEmail());
  const count = async (value) =>
    (await findAttempts(system.runtime, { app: "default" }, { by: "requestId", value })).attempts.length;
  expect([await count(requestId), await count(requestId.slice(0, 12)), await count("req_")]).toEqual([
    1, 0, 0,
  ]);
});

test("each query of a set gets the answer that it would get alone, in its own app and scopes", async () => {
  const [one, other] = await system.sql(
    "select request_id from postproof.verification_attempts order by id limit 2",
  );
  const queries = [
    [{ app: "default" }, one],
    [{ app: "blog" }, one],
    [{ app: "default", apiKey: { scopes: ["history"] } }, one],
    [{ app: "default" }, other],
  ].map(([caller, { request_id }]) => ({ caller, filter: { by: "requestId", value: request_id } }));
  const answers = await findAttemptsOfEach(system.runtime, queries);
  expect(answers.map(({ attempts }) => attempts.map(({ request_id }) => request_id))).toEqual([
    [one.request_id],
    [],
    [`${one.request_id.slice(0, 12)}…`],
    [other.request_id],
  ]);
});
