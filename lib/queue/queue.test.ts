import { randomUUID } from "node:crypto";
import { PgBoss } from "pg-boss";
import { expect, onTestFinished, test, vi } from "vitest";
import { systemForFile, systemForTest } from "../../test/support/system.ts";
import { SCHEMA, SCHEMA_VERSION } from "./pg-boss-internals.ts";

const { runtime, environment } = await systemForFile(
  { POSTPROOF_APPS: "blog", BLOG__MAIL_FROM: "hello@blog.example" },
  { worker: false },
);
const { db, queue } = runtime;
const take = (name, options = {}, app = "default") =>
  db.transaction((tx) => queue.take(tx, name, app, { batchSize: 9, ...options }));
const app = "default";
const idsOf = (jobs) => jobs.map((job) => job.id);

test("a job is taken once, from its own queue, unless its group is ignored", async () => {
  const [slow, quick] = [randomUUID(), randomUUID()];
  await db.transaction((tx) =>
    queue.add(tx, "webhook", [
      { id: slow, app, group: { id: "slow" } },
      { id: quick, app, group: { id: "quick" } },
    ]),
  );
  expect(await take("mail")).toEqual([]);
  expect(idsOf(await take("webhook", { ignoreGroups: ["slow"] }))).toEqual([quick]);
  expect(idsOf(await take("webhook", { ignoreGroups: [] }))).toEqual([slow]);
  expect(await take("webhook")).toEqual([]);
});

test("an app is due while a job of its own is, whether this process knows it or not", async () => {
  await db.transaction((tx) =>
    queue.add(tx, "mail", [{ app: "blog" }, { app: "gone" }, { app, id: randomUUID(), startAfter: 600 }]),
  );
  expect([await queue.dueApps("mail"), await queue.dueApps("webhook")]).toEqual([["blog", "gone"], []]);
  expect([await take("mail"), await take("mail", {}, "blog")]).toMatchObject([[], [{}]]);
  expect(await queue.dueApps("mail")).toEqual(["gone"]);
  await db.query("delete from postproof_queue.job");
});

test("adding and removing wait for no answer, so COMMIT leaves with them", async () => {
  const id = randomUUID();
  const answered = vi.fn();
  await db.transaction(async (tx) => {
    tx.query("select").then(answered);
    await queue.add(tx, "mail", [{ id, app }]);
    await queue.remove(tx, "mail", [{ id, app }]);
    expect(answered).not.toHaveBeenCalled();
  });
  expect(await take("mail")).toEqual([]);
});

test.each([
  ["PostgreSQL", [{ id: "no ID", app }], "SQLSTATE 22P02"],
  ["pg-boss", [{ group: {}, app }], "group"],
])("a job that %s refuses fails the transaction", async (_, jobs, cause) => {
  const transaction = db.transaction(async (tx) => {
    await queue.add(tx, "mail", [{ app }]);
    await queue.add(tx, "mail", jobs);
  });
  await expect(transaction).rejects.toThrow(cause);
  expect(await take("mail")).toEqual([]);
});

test("what is read of pg-boss's internals agrees with its public answers", async () => {
  const boss = new PgBoss({
    connectionString: environment.DATABASE_URL,
    schema: SCHEMA,
    supervise: false,
    schedule: false,
  });
  await boss.start();
  onTestFinished(() => boss.stop({ graceful: false }));
  expect(await boss.schemaVersion()).toBe(SCHEMA_VERSION);

  const ids = Array.from({ length: 5 }, () => randomUUID());
  const [waiting, later, cancelled, elsewhere] = ids;
  await boss.insert("mail", [{ id: waiting }, { id: later, startAfter: 60 }, { id: cancelled }]);
  await boss.insert("webhook", [{ id: elsewhere }]);
  await boss.cancel("mail", cancelled);
  const queued = idsOf(await boss.findJobs("mail", { queued: true }));
  expect(queued.toSorted()).toEqual([waiting, later].toSorted());
  expect(
    await db.transaction((tx) =>
      queue.missing(
        tx,
        "mail",
        ids.map((id) => ({ id, app })),
      ),
    ),
  ).toEqual(ids.slice(2));
});

test("on a newer schema, pg-boss's upkeep runs through our pool without a fault", async () => {
  const system = await systemForTest({}, { worker: false });
  await system.sql("update postproof_queue.version set version = version + 1, bam_on = null");
  const { queue } = await system.addRuntime();
  await expect.poll(() => system.sql("select from postproof_queue.version where bam_on is null")).toEqual([]);
  await queue.close();
  expect(system.logs).toEqual([]);
});
