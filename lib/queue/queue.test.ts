import { randomUUID } from "node:crypto";
import { PgBoss } from "pg-boss";
import { expect, onTestFinished, test, vi } from "vitest";
import { rowsRead } from "../../test/support/rows-read.ts";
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
const jobOf = (app) => ({ id: randomUUID(), app });
const idsOf = (jobs) => jobs.map((job) => job.id);

test("a job is taken once, from its own queue, unless its group is ignored", async () => {
  const [slow, quick] = [randomUUID(), randomUUID()];
  await db.transaction((tx) =>
    queue.add(tx, "webhook", [
      { id: slow, app, groupId: "slow" },
      { id: quick, app, groupId: "quick" },
    ]),
  );
  expect(await take("mail")).toEqual([]);
  expect(idsOf(await take("webhook", { ignoreGroups: ["slow"] }))).toEqual([quick]);
  expect(idsOf(await take("webhook", { ignoreGroups: [] }))).toEqual([slow]);
  expect(await take("webhook")).toEqual([]);
});

test("an app is due while a job of its own is, whether this process knows it or not", async () => {
  await db.transaction((tx) =>
    queue.add(tx, "mail", [jobOf("blog"), jobOf("gone"), { ...jobOf(app), delaySeconds: 600 }]),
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
    queue.remove(tx, "mail", [{ id, app }]);
    expect(answered).not.toHaveBeenCalled();
  });
  expect(await take("mail")).toEqual([]);
});

test("a job that PostgreSQL refuses fails the transaction", async () => {
  const transaction = db.transaction(async (tx) => {
    await queue.add(tx, "mail", [jobOf(app)]);
    await queue.add(tx, "mail", [{ id: "no ID", app }]);
  });
  await expect(transaction).rejects.toThrow("SQLSTATE 22P02");
  expect(await take("mail")).toEqual([]);
});

test("a burst that the statistics have missed is taken without reading the queue", async () => {
  const { runtime, sql } = await systemForTest({}, { worker: false });
  const add = (jobs) => runtime.db.transaction((tx) => runtime.queue.add(tx, "mail", jobs));
  await add([jobOf(app)]);
  await sql("delete from postproof_queue.job");
  await sql("analyze postproof_queue.job_common");
  const jobs = Array.from({ length: 2000 }, () => jobOf(app));
  await add(jobs);
  await runtime.db.transaction(async (tx) => {
    const before = await rowsRead(tx, SCHEMA);
    expect(await runtime.queue.missing(tx, "mail", jobs.slice(-10))).toEqual([]);
    expect(await runtime.queue.take(tx, "mail", app, { batchSize: 10 })).toHaveLength(10);
    expect((await rowsRead(tx, SCHEMA)) - before).toBeLessThan(100);
  });
});

test("what is read from and written to pg-boss's tables agrees with its own methods", async () => {
  const boss = new PgBoss({
    connectionString: environment.DATABASE_URL,
    schema: SCHEMA,
    supervise: false,
    schedule: false,
  });
  await boss.start();
  onTestFinished(() => boss.stop({ graceful: false }));
  expect(await boss.schemaVersion()).toBe(SCHEMA_VERSION);

  const job = { data: { attempt_id: "a" }, priority: -1 };
  const [ours, theirs] = [randomUUID(), randomUUID()];
  const [stored, expected] = await db.transaction(async (tx) => {
    await queue.add(tx, "mail", [{ ...job, id: ours, app: "blog", groupId: "g", delaySeconds: 60 }]);
    const executeSql = async (text, values) => ({ rows: await tx.query(text, values) });
    await boss.insert("mail/blog", [{ ...job, id: theirs, group: { id: "g" }, startAfter: 60 }], {
      db: { executeSql },
    });
    // No policy is the standard one, and nothing here reads `keep_until`.
    const row = "to_jsonb(j) - 'id' - 'policy' - 'keep_until'";
    return tx.query(`delete from postproof_queue.job j where name = 'mail/blog' returning ${row} as row`);
  });
  expect(stored.row).toEqual(expected.row);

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
