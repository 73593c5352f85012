import { randomBytes } from "node:crypto";
import { expect, inject, onTestFinished, test } from "vitest";
import { administer } from "../support/administer.ts";
import { runCommand, startCommand } from "../support/command.ts";
import { createDatabase } from "../support/database.ts";
import { systemForTest, uniqueEmail } from "../support/system.ts";

const UP_TO_DATE = { code: 0, stdout: "The database is up to date.\n", stderr: "" };
const OUTDATED = { code: 1, stdout: "", stderr: "The database is not up to date. Run: postproof migrate\n" };

/** A host app's database, with a table of its own and a role for Postproof that has no rights yet. */
async function sharedDatabase() {
  const role = `postproof_${randomBytes(4).toString("hex")}`;
  onTestFinished(() => administer(inject("postgresUrl"), `drop role ${role}`));
  const { url, drop } = await createDatabase({ empty: true });
  onTestFinished(drop);
  await administer(
    url,
    `create role ${role} login password 'hunter2'; create table users as select 'host' as name`,
  );
  const DATABASE_URL = Object.assign(new URL(url), { username: role, password: "hunter2" }).href;
  const allow = () =>
    administer(url, `grant create on database ${new URL(url).pathname.slice(1)} to ${role}`);
  return { url, role, DATABASE_URL, allow };
}

test("an ordinary role migrates a shared database four times at once and once more, and mail leaves", async () => {
  const { url, role, DATABASE_URL, allow } = await sharedDatabase();
  await allow();
  await administer(url, `alter role ${role} set default_transaction_isolation = serializable`);
  const migrate = () => runCommand(["migrate"], { DATABASE_URL });
  expect(await Promise.all([migrate(), migrate(), migrate(), migrate()])).toEqual(Array(4).fill(UP_TO_DATE));
  expect(await migrate()).toEqual(UP_TO_DATE);

  const repeated = "select hash from postproof_migrations.applied group by hash having count(*) > 1";
  expect(await administer(url, repeated)).toEqual([]);
  const outside = await administer(
    url,
    `select relname as name from pg_class where relowner = $1::regrole and relnamespace::regnamespace::text !~ '^(postproof|pg_toast)'
     union select proname from pg_proc where proowner = $1::regrole and pronamespace::regnamespace::text !~ '^postproof'
     union select name from public.users`,
    [role],
  );
  expect(outside).toEqual([{ name: "host" }]);

  const system = await systemForTest({ DATABASE_URL });
  const email = uniqueEmail();
  await system.request(email);
  expect(await system.confirm({ token: (await system.mailTo(email)).token })).toMatchObject({
    outcome: "verified",
  });
});

test("a role without rights is told what to grant", async () => {
  const { url, DATABASE_URL } = await sharedDatabase();
  const denied = {
    code: 1,
    stderr: expect.stringMatching(/^[^\n]*\n[^\n]*GRANT CREATE ON DATABASE[^\n]*\n$/),
  };
  expect(await runCommand(["migrate"], { DATABASE_URL })).toMatchObject(denied);
  await runCommand(["migrate"], { DATABASE_URL: url });
  const { code, stderr } = await runCommand(["keys", "list"], { DATABASE_URL });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^database: permission denied[^\n]*;\n$/)]);
  await administer(url, stderr.slice(stderr.indexOf("GRANT")));
  expect(await runCommand(["keys", "list"], { DATABASE_URL })).toMatchObject({ code: 0 });
});

test("every command that needs the database refuses an empty one, and names the fix", async () => {
  const { environment } = await systemForTest({}, { worker: false });
  const { url, drop } = await createDatabase({ empty: true });
  onTestFinished(drop);
  for (const args of [["web"], ["worker"], ["serve"], ["keys", "list"]]) {
    expect(await runCommand(args, { ...environment, DATABASE_URL: url })).toEqual(OUTDATED);
  }
});

test.each([
  ["our tables", "update postproof_migrations.applied set created_at = created_at - 1"],
  ["the queue's tables", "update postproof_queue.version set version = version - 1"],
  ["an interrupted migration", "select postproof_queue.delete_queue('mail')"],
])("a database that is behind is refused and left alone: %s", async (_, statement) => {
  const { environment, sql } = await systemForTest({}, { worker: false });
  await sql(statement);
  const before = await sql("select version from postproof_queue.version");
  expect(await runCommand(["worker"], environment)).toEqual(OUTDATED);
  expect(await sql("select version from postproof_queue.version")).toEqual(before);
});

test("a database that a later version has migrated is accepted, and stays as it is", async () => {
  const system = await systemForTest({}, { worker: false });
  await system.sql(`insert into postproof_migrations.applied (hash, created_at)
    select 'later', max(created_at) + 1 from postproof_migrations.applied`);
  await system.sql("alter table postproof.verification_attempts add later text");
  const later = await system.sql(
    "update postproof_queue.version set version = version + 1 returning version",
  );

  expect(await runCommand(["migrate"], system.environment)).toEqual(UP_TO_DATE);
  await startCommand(["worker"], system.environment).logged("worker started");
  const email = uniqueEmail();
  await system.request(email, {}, await system.addRuntime());
  await system.mailTo(email);
  expect(await system.sql("select version from postproof_queue.version")).toEqual(later);
});

test("a release older than the database allows ends if it runs, and does not start again", async () => {
  const { environment, sql } = await systemForTest({}, { worker: false });
  const running = startCommand(["worker"], environment);
  await running.logged("worker started");
  await sql("update postproof.compatibility set oldest_release = '99.0.0'");
  const refused = {
    code: 1,
    stderr: expect.stringMatching(/^The database needs Postproof 99.0.0 or later, and this is [^\n]*\n$/),
  };
  expect(await running.ended).toMatchObject(refused);
  for (const args of [["web"], ["migrate"], ["keys", "list"]]) {
    expect(await runCommand(args, environment)).toMatchObject(refused);
  }
});
