import { expect, onTestFinished, test, vi } from "vitest";
import { loseStandby, startServer } from "../../chaos/rig/cluster.ts";
import { administer } from "../../test/support/administer.ts";
import { hostApp } from "../../test/support/callers.ts";
import { otherConnection } from "../../test/support/database.ts";
import { systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { randomHex } from "../base/ids.ts";
import { migrate } from "./migrate.ts";
import { POOL_SIZE } from "./pool.ts";

const outcomeOf = (promise) =>
  promise.then(
    () => "done",
    (error) => (error.cause ?? error).message,
  );
const readiness = (system) => outcomeOf(system.runtime.checkReady());

const backends = (system, condition = "true") =>
  administer(
    system.environment.DATABASE_URL,
    `select from pg_stat_activity where datname = current_database() and application_name = 'postproof' and ${condition}`,
  );

test("statements that wait for a locked table are ended on the server", async () => {
  const system = await systemForTest({}, { worker: false });
  const holder = await otherConnection(system);
  await holder.query("begin; lock table postproof.api_keys");
  expect(await readiness(system)).toBe("database: another session has locked a table");

  const { db } = system.runtime;
  const reads = Array.from({ length: 3 }, () => outcomeOf(db.query("select from postproof.api_keys")));
  // Each of these is within a statement's time, and all together are not.
  const long = db.ordinaryTransaction(async (tx) => {
    for (let count = 0; count < 20; count++) tx.query("select pg_sleep(3)").catch(() => {});
  });
  expect(new Set(await Promise.all([...reads, outcomeOf(long)]))).toEqual(
    new Set(["database: SQLSTATE 57014, a statement took too long"]),
  );
  expect(await backends(system, "wait_event_type in ('Lock', 'Timeout')")).toEqual([]);

  await holder.query("commit");
  await expect.poll(() => readiness(system)).toBe("done");
});

test("while the synchronous standby is gone nothing is accepted, no backend is left waiting, and no mail is lost", async () => {
  const server = await startServer();
  onTestFinished(server.stop);
  await migrate(server.url);
  const system = await systemForTest({ DATABASE_URL: server.url }, { worker: false });
  const [waiting, cancelled] = [uniqueEmail(), uniqueEmail()];
  await system.request(waiting);
  const other = await system.addRuntime();
  await other.db.query("select");
  const restore = await loseStandby(server);

  const GONE = "database: the synchronous standby does not confirm commits";
  const request = (via) => outcomeOf(system.request(cancelled, { idempotencyKey: "once" }, via));
  expect(await Promise.all([request(), readiness(system)])).toEqual([GONE, GONE]);
  // The commit stands on the primary, where a process that knows of no trouble finds it.
  expect(await system.sql("select from postproof.verifications where email = $1", [cancelled])).toHaveLength(
    1,
  );
  expect(await request(other)).toBe(GONE);

  const more = Array.from({ length: 3 * POOL_SIZE }, () =>
    outcomeOf(system.sql("delete from postproof_queue.job")),
  );
  expect(new Set(await Promise.all(more))).toEqual(new Set([GONE]));
  // At most, each process has its probe waiting.
  expect((await backends(system, "wait_event = 'SyncRep'")).length).toBeLessThanOrEqual(2);

  await restore();
  await expect.poll(() => readiness(system)).toBe("done");
  expect(await request()).toBe("done");
  await system.addWorker();
  await Promise.all([system.mailTo(waiting), system.mailTo(cancelled)]);
});

test("a database that is read-only for a while answers nothing until it takes writes again", async () => {
  const system = await systemForTest();
  const holder = await otherConnection(system);
  const readOnly = (value) =>
    holder.query(`alter database ${holder.database} set default_transaction_read_only = ${value}`);
  await readOnly("on");
  await holder.query(`select pg_terminate_backend(pid) from pg_stat_activity
    where datname = current_database() and application_name = 'postproof'`);
  await expect.poll(() => readiness(system)).toContain("the server is read-only");
  // A former primary is read-only too, and would call a new request unknown.
  const read = system.runtime.operations.status({ requestId: `req_${randomHex(16)}`, caller: hostApp() });
  expect(await outcomeOf(read)).toContain("the server is read-only");
  expect(await outcomeOf(system.runtime.db.query("select"))).toContain("the server is read-only");

  // Connections that were opened meanwhile stay read-only.
  await readOnly("off");
  await expect.poll(() => readiness(system)).toBe("done");
  const email = uniqueEmail();
  await expect.poll(() => outcomeOf(system.request(email, { idempotencyKey: "once" }))).toBe("done");
  await system.mailTo(email);
});

test("callers of the readiness check share one probe", async () => {
  const { runtime } = await systemForTest({}, { worker: false });
  const probes = vi.spyOn(runtime.db, "ordinaryTransaction");
  const started = performance.now();
  for (let round = 0; round < 50; round++) await Promise.all(Array.from({ length: 50 }, runtime.checkReady));
  expect(probes.mock.calls.length).toBeGreaterThan(0);
  expect(probes.mock.calls.length).toBeLessThanOrEqual(1 + (performance.now() - started) / 1000);
});

test("readiness looks for space where the tables are, and not where temporary files go", async () => {
  const system = await systemForTest({}, { worker: false });
  const admin = await otherConnection(system);
  const space = `"${admin.database}"`;
  await admin.query("set allow_in_place_tablespaces = on");
  await admin.query(`create tablespace ${space} location ''`);
  await admin.query(`alter database ${space} set temp_tablespaces = ${space}`);
  await (await system.addRuntime()).checkReady();
  // PostgreSQL makes a folder there with the first temporary file.
  const { rows } = await admin.query(
    `select pg_ls_dir(path || '/' || version) from pg_tablespace, concat('pg_tblspc/', oid) path, pg_ls_dir(path) version
     where spcname = current_database()`,
  );
  await admin.query(`drop tablespace ${space}`);
  expect(rows).toEqual([]);
});
