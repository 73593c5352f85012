import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { migrateAsFirstRelease } from "../../bench/first-release.ts";
import manifest from "../../package.json" with { type: "json" };
import { administer } from "../../test/support/administer.ts";
import { asBlog, BLOG } from "../../test/support/apps.ts";
import { WINDOWS } from "../../test/support/budgets.ts";
import { hostApp, stranger } from "../../test/support/callers.ts";
import { browserAt } from "../../test/support/console.ts";
import { createDatabase, otherConnection } from "../../test/support/database.ts";
import { systemWithHostApp } from "../../test/support/host-app.ts";
import STORED from "../../test/support/stored-by-0.1.0.json" with { type: "json" };
import { systemForTest } from "../../test/support/system.ts";
import { addWeb } from "../../test/support/web.ts";
import { SCOPES } from "../contract/scopes.ts";
import { search } from "../history/search/search.ts";
import { openDatabase } from "./database.ts";
import { migrate } from "./migrate.ts";
import { requireRecentRelease } from "./release.ts";

const connect = (DATABASE_URL) => otherConnection({ environment: { DATABASE_URL } });

// scripts/store-first-release.ts tells the story of these rows.
const DUMP = readFileSync("test/support/stored-by-0.1.0.sql", "utf8");
const STOPPED_MS_AGO = 60_000;

const RENAMED = {
  digest: "secret_digest",
  locale: "requested_locale",
  metadata: "host_metadata",
  token: "session_token",
};

/** As if release 0.1.0 had been stopped a minute ago. */
async function databaseOfFirstRelease() {
  const { url, drop } = await createDatabase({ empty: true });
  onTestFinished(drop);
  await migrateAsFirstRelease(url);

  const since = Date.now() - Date.parse(STORED.at) - STOPPED_MS_AGO;
  const rows = DUMP.replace(/\d{4}-\d\d-\d\d [\d:.]+\+00/g, (time) =>
    new Date(Date.parse(time) + since).toISOString(),
  );
  await administer(url, rows);
  return url;
}

test("what 0.1.0 stored is all there after the migration, and its work goes on", async () => {
  const url = await databaseOfFirstRelease();
  const tables = DUMP.match(/(?<=^INSERT INTO postproof\.)\w+/gm).filter((table) => table !== "budgets");
  const rows = () =>
    Promise.all(tables.map((table) => administer(url, `select * from postproof.${table} order by 1, 2, 3`)));
  const before = await rows();
  const windowsIn = (table) =>
    administer(url, `select subject, kind::text, seconds, used, resets_at from ${table} order by 1, 2, 3`);
  const windows = await windowsIn(
    "(select *, window_seconds as seconds from postproof.budgets where used > 0) b",
  );
  await migrate(url);
  expect(await administer(url, "select from pg_indexes where indexname ~ '^job_common_i(7|15)$'")).toEqual(
    [],
  );
  expect([await windowsIn(WINDOWS), windows.length > 0]).toEqual([windows, true]);
  const renamed = (row) =>
    Object.fromEntries(Object.entries(row).map(([name, value]) => [RENAMED[name] ?? name, value]));
  // Digests are now of the type uuid, which is written with hyphens.
  const withoutHyphens = (all) => JSON.parse(JSON.stringify(all).replaceAll("-", ""));
  expect(withoutHyphens(await rows())).toMatchObject(
    withoutHyphens(before.map((table) => table.map(renamed))),
  );
  expect(await administer(url, "select * from postproof.history order by attempt_id, at, id")).toMatchObject(
    before[tables.indexOf("events")],
  );

  const { system, app } = await systemWithHostApp({ DATABASE_URL: url, ...BLOG });
  expect(await system.runtime.operations.findApiKey(STORED.apiKey)).toMatchObject({
    name: "shop",
    app: "default",
    scopes: SCOPES,
  });
  expect(await system.runtime.operations.findApiKey(STORED.revokedKey)).toBeUndefined();
  expect(await app.event()).toMatchObject({
    type: "verification.verified",
    data: { user_id: "7", metadata: { plan: "café" } },
  });
  expect(await system.request("mailed@example.test", { idempotencyKey: "once" })).toMatchObject({
    requestId: STORED.mailed.requestId,
  });
  const waiting = await Promise.all(
    ["waiting", "bulk", "deferred", "claimed"].map((name) => system.mailTo(`${name}@example.test`)),
  );
  expect(waiting[0].html).toContain('lang="de"');
  for (const { token } of [STORED.mailed, STORED.resent, ...waiting]) {
    expect(await system.confirm({ token })).toMatchObject({ outcome: "verified" });
  }
  expect(await system.confirm({ token: STORED.proven.token })).toMatchObject({ reason: "used" });
  expect(await system.confirm({ token: STORED.cancelled.token })).toMatchObject({ reason: "revoked" });
  expect(system.mails).toHaveLength(waiting.length);
  // What 0.1.0 stored of this one is joined by what its rows tell, and nothing is told twice.
  const types = [
    "attempt.created",
    "outbox.committed",
    "delivery.claimed",
    "delivery.sent",
    "token.consumed",
  ];
  const [{ events }] = await system.story(STORED.mailed.requestId);
  expect(events.map(({ type }) => type).filter((type) => types.includes(type))).toEqual(types);
});

test("its codes, users, budgets, suppressions and history are the app default's, and no other's", async () => {
  const url = await databaseOfFirstRelease();
  await migrate(url);
  const system = await systemForTest({
    DATABASE_URL: url,
    ...BLOG,
    POSTPROOF_LIMIT_MAIL_PER_ADDRESS: "1/24h",
  });
  const { requestId, code } = STORED.mailed;
  const readUser = (caller) => system.runtime.operations.readUser({ caller, externalId: "7" });
  const found = async (app) => (await search(system.runtime, [app], { q: "proven@example.test" })).rows;

  expect(await system.confirm(asBlog({ requestId, code }))).toMatchObject({ reason: "unknown" });
  expect(await system.confirm({ requestId, code })).toMatchObject({ outcome: "verified" });
  expect([await readUser(hostApp()), await readUser(asBlog().caller)]).toMatchObject([
    { email: "proven@example.test" },
    undefined,
  ]);
  expect([await found("default"), await found("blog")]).toMatchObject([[{ status: "confirmed" }], []]);
  const [{ id }] = await system.sql("select id from postproof.email_outbox limit 1");
  for (const q of ["the-proof", `<${id}@example.test>`, `/v/${STORED.proven.token}`])
    expect((await search(system.runtime, ["default"], { q })).rows).toHaveLength(1);
  expect((await search(system.runtime, ["default"], { q: "cancelled@example.test" })).refusals).toMatchObject(
    [{ reason: "not_resendable" }],
  );
  const browser = browserAt((await addWeb(system)).url);
  await browser.signIn(STORED.staff.email, STORED.staff.password);
  expect((await browser.send("POST", "search", { q: "7" })).body.rows).toHaveLength(1);
  expect(await system.request("proven@example.test")).toMatchObject({ outcome: "rate_limited" });
  expect(await system.request("proven@example.test", asBlog())).toMatchObject({ outcome: "accepted" });
  const { requestId: toDead } = await system.request("dead@example.test", { caller: stranger() });
  await system.attemptOnce(toDead, { reason: "suppressed" });
  await system.request("dead@example.test", asBlog());
  await system.mailTo("dead@example.test");
});

test("the migration names its steps, and leaves 0.1.0 no way to start, to admit a caller or to claim", async () => {
  const url = await databaseOfFirstRelease();
  // What that release reads at its start, and for a key, a session, a mail's claim and a webhook's.
  const reads = [
    "select from postproof_migrations.__drizzle_migrations",
    "select digest from postproof.api_keys",
    "select token from postproof.staff_sessions",
    "select locale from postproof.verifications",
    "select metadata from postproof.verifications",
  ];
  for (const text of reads) await administer(url, text);
  const say = vi.fn();
  await migrate(url, say);
  expect(say).toHaveBeenCalledWith(expect.stringMatching(/^Step 4 of \d+: add apps and key scopes$/));
  for (const text of reads) await expect(administer(url, text)).rejects.toThrow("does not exist");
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
