import { readFileSync } from "node:fs";
import { drizzle } from "drizzle-orm/node-postgres";
import { migrate as applyMigrations } from "drizzle-orm/node-postgres/migrator";
import { PgBoss } from "pg-boss";
import { expect, onTestFinished, test, vi } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { administer } from "../../test/support/administer.ts";
import { createDatabase, otherConnection } from "../../test/support/database.ts";
import { scratchFolder } from "../../test/support/files.ts";
import { systemWithHostApp } from "../../test/support/host-app.ts";
import { SCHEMA } from "../queue/pg-boss-internals.ts";
import { openDatabase } from "./database.ts";
import { migrate } from "./migrate.ts";
import { requireRecentRelease } from "./release.ts";
import { migrations } from "./require-migrated.ts";

const read = (file) => readFileSync(file, "utf8");
const connect = (DATABASE_URL) => otherConnection({ environment: { DATABASE_URL } });

// User 7 has proven an address, and that webhook has failed once. A second mail is sent, and a third waits.
const STORED = {
  at: Date.parse("2027-01-04T05:23:32Z"),
  apiKey: "pp_8b36e1af76ff23cde0868a935bd72cc69bbc5292798bcf71",
  token: "2342095fca372c2731d8ade91702cef08e8ed3df",
  requestId: "req_70bd7ad51490dadac39e70c1d1115cf4",
};

/** As if release 0.1.0 had just been stopped. */
async function databaseOfFirstRelease() {
  const { url, drop } = await createDatabase({ empty: true });
  onTestFinished(drop);
  const entries = JSON.parse(read("drizzle/meta/_journal.json")).entries.slice(0, 5);
  const migrationsFolder = scratchFolder({
    "meta/_journal.json": JSON.stringify({ entries }),
    ...Object.fromEntries(entries.map(({ tag }) => [`${tag}.sql`, read(`drizzle/${tag}.sql`)])),
  });
  await applyMigrations(drizzle({ client: await connect(url) }), { ...migrations, migrationsFolder });
  const boss = await new PgBoss({
    connectionString: url,
    schema: SCHEMA,
    supervise: false,
    schedule: false,
  }).start();
  await boss.createQueue("mail");
  await boss.stop({ graceful: false });

  const since = Date.now() - STORED.at;
  const rows = read("test/support/stored-by-0.1.0.sql").replace(/2027-[\d-]+ [\d:.]+\+00/g, (time) =>
    new Date(Date.parse(time) + since).toISOString(),
  );
  await administer(url, rows);
  return url;
}

test("what 0.1.0 stored is all there after the migration, and its work goes on", async () => {
  const url = await databaseOfFirstRelease();
  const tables = [
    "api_keys",
    "audit_log",
    "budgets",
    "users",
    "verifications",
    "verification_attempts",
  ].concat(["email_outbox", "events", "staff", "staff_accounts", "tallies", "tally_totals"]);
  const rows = () =>
    Promise.all(tables.map((table) => administer(url, `select * from postproof.${table} order by 1, 2, 3`)));
  const before = await rows();
  await migrate(url);
  expect(await rows()).toMatchObject(before);

  const { system, app } = await systemWithHostApp({ DATABASE_URL: url });
  expect(await system.runtime.operations.findApiKey(STORED.apiKey)).toMatchObject({ name: "shop" });
  expect(await app.event()).toMatchObject({ type: "verification.verified", data: { user_id: "7" } });
  expect(await system.request("mailed@example.test", { idempotencyKey: "once" })).toMatchObject({
    requestId: STORED.requestId,
  });
  for (const token of [STORED.token, (await system.mailTo("waiting@example.test")).token]) {
    expect(await system.confirm({ token })).toMatchObject({ outcome: "verified" });
  }
  expect(system.mails).toHaveLength(1);
});

test("a migration waits for a backup without queueing for a lock, and says so", async () => {
  const url = await databaseOfFirstRelease();
  const backup = await connect(`${url}?application_name=pg_dump`);
  await backup.query("begin; lock postproof.events in access share mode");
  const say = vi.fn();
  const migrating = migrate(url, say);
  const caller = await connect(url);
  // NOWAIT fails behind any lock that is only asked for, too.
  while (say.mock.calls.length === 0)
    await caller.query("begin; lock postproof.events in row exclusive mode nowait; commit");
  expect(say).toHaveBeenCalledWith(
    expect.stringMatching(
      /^Waiting for pg_dump \(process \d+, role \w+\), which holds a lock on postproof.events.$/,
    ),
  );

  // This one begins after the migration has looked, so the migration runs into it and gives way.
  const next = await connect(`${url}?application_name=report`);
  await next.query("begin; lock postproof.events in access share mode");
  await backup.query("commit");
  await expect.poll(() => say.mock.lastCall[0]).toContain("Waiting for report");
  await caller.query("begin; lock postproof.events in row exclusive mode nowait; commit");
  await next.query("commit");
  await migrating;
  expect(await administer(url, "select from postproof.compatibility")).toHaveLength(1);
});

test("releases are compared by their numbers", async () => {
  const { url, drop } = await createDatabase();
  const db = openDatabase(url);
  onTestFinished(() => db.close().then(drop));
  const [major, minor, patch] = manifest.version.split(".").map(Number);
  const allows = async (oldest) => {
    await db.query("update postproof.compatibility set oldest_release = $1", [oldest]);
    return requireRecentRelease(db).then(
      () => true,
      () => false,
    );
  };
  expect(await allows("0.1.10")).toBe(true);
  expect(await allows(manifest.version)).toBe(true);
  expect(await allows(`${major}.${minor}.${patch + 1}`)).toBe(false);
  expect(await allows(`${major}.1${minor}.0`)).toBe(false);
});
