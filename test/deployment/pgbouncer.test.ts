import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loseStandby, startServer } from "../../chaos/rig/cluster.ts";
import { checkDatabase } from "../../cli/doctor/database.ts";
import { freePort } from "../../cli/local/ports.ts";
import { isRoot } from "../../cli/local/programs.ts";
import { administer } from "../support/administer.ts";
import { age } from "../support/age.ts";
import { runCommand } from "../support/command.ts";
import { createDatabase } from "../support/database.ts";
import { scratchFolder } from "../support/files.ts";
import { systemWithHostApp } from "../support/host-app.ts";
import { systemForTest, uniqueEmail } from "../support/system.ts";
import { documented, startProgram } from "./programs.ts";

/** An empty database behind PgBouncer, migrated through it. */
async function startPooledDatabase(server = undefined) {
  const database = server ?? (await createDatabase({ empty: true }));
  if (!server) onTestFinished(database.drop);
  const direct = new URL(database.url);
  const [folder, port] = [scratchFolder(), await freePort()];
  const config = documented("operations.md", {
    "listen_port = 6432": `listen_port = ${port}`,
    "port=5432 dbname=postproof": `port=${direct.port} dbname=${direct.pathname.slice(1)}`,
    "/etc/pgbouncer": folder,
    "/var/log/postgresql": folder,
    "/var/run/postgresql": folder,
  });
  writeFileSync(join(folder, "pgbouncer.ini"), config);
  writeFileSync(join(folder, "userlist.txt"), `"${direct.username}" "${direct.password}"\n`);
  // PgBouncer refuses to run as root.
  chmodSync(folder, 0o777);
  const start = () =>
    startProgram(["pgbouncer", ...(isRoot ? ["--user=nobody"] : []), "pgbouncer.ini"], port, { cwd: folder });
  const pooler = await start();

  const DATABASE_URL = Object.assign(new URL(direct), { port, pathname: "/postproof" }).href;
  const migrate = () => runCommand(["migrate"], { DATABASE_URL });
  expect(await Promise.all([migrate(), migrate()])).toMatchObject([{ code: 0 }, { code: 0 }]);
  const restart = () => pooler.stop().then(start);
  return { DATABASE_URL, restart, log: () => readFileSync(join(folder, "pgbouncer.log"), "utf8") };
}

test("through PgBouncer in transaction mode, racing calls are each mailed, confirmed, told and purged once", async () => {
  const { DATABASE_URL, log } = await startPooledDatabase();
  const { system, app } = await systemWithHostApp({ DATABASE_URL });
  const [second, worker] = [await system.addRuntime(), await system.addWorker()];
  const emails = Array.from({ length: 60 }, uniqueEmail);
  system.relay.setFault(emails[0], { kind: "defer", times: 1 });

  await Promise.all(
    emails.map(async (email) => {
      const both = (call) => Promise.all([system.runtime, second].map(call));
      const [first, repeat] = await both((via) => system.request(email, { idempotencyKey: "once" }, via));
      expect(repeat.requestId).toBe(first.requestId);
      const { token } = await system.mailTo(email);
      const answers = await both((via) => system.confirm({ token }, via));
      expect(answers.map(({ outcome }) => outcome).sort()).toEqual(["rejected", "verified"]);
    }),
  );
  await expect
    .poll(() => system.sql("select from postproof.webhook_outbox where status = 'sent'"))
    .toHaveLength(60);
  expect([system.mails.length, app.events().length]).toEqual([60, 60]);
  expect((await checkDatabase(DATABASE_URL)).database[0].text).toContain("through a pooler");

  await Promise.all([system.worker.stop(), worker.stop()]);
  await age(system, "31 days");
  await system.addWorker();
  await expect.poll(() => system.sql("select from postproof.verifications")).toEqual([]);
  expect(system.logs.filter((line) => !line.includes('"level":"info"'))).toEqual([]);
  expect(log()).not.toMatch(/WARNING|ERROR/);

  // The host app may borrow the same server connections next.
  const leftBehind = `select (select count(*) from pg_listening_channels()) + (select count(*) from pg_prepared_statements)
    + (select count(*) from pg_settings where source = 'session' and name <> 'application_name') as count, pg_sleep(0.05)`;
  const borrowed = await Promise.all(Array.from({ length: 20 }, () => administer(DATABASE_URL, leftBehind)));
  expect(borrowed.flat().map(({ count }) => count)).toEqual(Array(20).fill("0"));
});

test("mail leaves again after PgBouncer restarts", async () => {
  const { DATABASE_URL, restart } = await startPooledDatabase();
  const { system } = await systemWithHostApp({ DATABASE_URL });
  await restart();
  const email = uniqueEmail();
  await expect
    .poll(() => system.request(email, { idempotencyKey: "once" }))
    .toMatchObject({ outcome: "accepted" });
  expect(await system.confirm({ token: (await system.mailTo(email)).token })).toMatchObject({
    outcome: "verified",
  });
});

test("through PgBouncer too, a slow statement and a commit that waits for a standby are ended on the server", async () => {
  const server = await startServer();
  onTestFinished(server.stop);
  const { DATABASE_URL } = await startPooledDatabase(server);
  const system = await systemForTest({ DATABASE_URL }, { worker: false });
  const restore = await loseStandby(server);
  await Promise.all([
    expect(system.sql("select pg_sleep(60)")).rejects.toThrow("took too long"),
    expect(system.request(uniqueEmail())).rejects.toThrow("synchronous standby"),
  ]);
  const waiting =
    "select from pg_stat_activity where wait_event in ('SyncRep', 'PgSleep') and xact_start < now() - interval '3s'";
  expect(await server.query(waiting)).toEqual([]);
  await restore();
  await expect.poll(() => system.request(uniqueEmail())).toMatchObject({ outcome: "accepted" });
});
