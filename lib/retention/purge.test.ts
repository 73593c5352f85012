import * as fc from "fast-check";
import { expect, test } from "vitest";
import { age } from "../../test/support/age.ts";
import { stranger } from "../../test/support/callers.ts";
import { newStaff } from "../../test/support/console.ts";
import { dumpDatabase, otherConnection } from "../../test/support/database.ts";
import { systemWithHostApp } from "../../test/support/host-app.ts";
import { systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { startMail } from "../../worker/mail.ts";
import { startPurging } from "../../worker/purge.ts";
import { expireDue } from "../verifications/expire.ts";
import { runPurge } from "./purge.ts";
import { PURGES, ROWS_PER_BATCH } from "./purges.ts";
import { VERIFICATIONS_PER_BATCH } from "./verifications.ts";

const count = async (system, table) =>
  (await system.sql(`select count(*)::int from postproof.${table}`))[0].count;

/** One whole pass of every purge, without its rests. */
async function purgeAll({ runtime }) {
  for (const purge of Object.values(PURGES)) {
    let next: string | undefined;
    do {
      ({ next } = await runtime.db.transaction((tx) => purge.batch(tx, runtime.settings, next)));
    } while (next !== undefined);
  }
}

test("after the retention a worker leaves only proven addresses", async () => {
  const system = await systemForTest({ POSTPROOF_LIMIT_RESEND: "1/1h" });
  const proven = await system.mailed({ externalId: "proven", metadata: { plan: "the-metadata" } });
  await system.confirm({ token: proven.token });
  const mistyped = await system.mailed({ externalId: "proven" });
  const silent = await system.mailed({ externalId: "the-silent-user" });
  await system.attemptOnce((await system.resend(silent.requestId)).requestId, { status: "sent" });
  expect(await system.resend(silent.requestId)).toMatchObject({ outcome: "rate_limited" });
  await system.worker.stop();
  await system.runtime.counters.flush();

  await age(system, "29 days");
  await expireDue(system.runtime);
  await purgeAll(system);
  const counts = (...tables) => Promise.all(tables.map((table) => count(system, table)));
  expect(await counts("verification_attempts", "refusals", "budgets")).toEqual([4, 1, 0]);
  expect(await count(system, "tallies where minute < now() - interval '1 day'")).toBeGreaterThan(0);

  await age(system, "2 days");
  await system.addWorker();
  await expect
    .poll(() =>
      counts(
        "verifications",
        "events",
        "email_outbox",
        "refusals",
        "tallies where minute < now() - interval '30 days'",
      ),
    )
    .toEqual([0, 0, 0, 0, 0]);
  expect(await system.sql("select external_id, verified_email from postproof.users")).toEqual([
    { external_id: "proven", verified_email: proven.email },
  ]);
  const dump = await dumpDatabase(system.environment.DATABASE_URL);
  for (const gone of [mistyped.email, silent.email, "the-silent-user", "the-metadata"])
    expect(dump).not.toContain(gone);
  expect(await system.confirm({ token: silent.token })).toMatchObject({ reason: "unknown" });
  expect(await system.request(silent.email, { externalId: "the-silent-user" })).toMatchObject({
    outcome: "accepted",
  });
});

test("at the shortest retention, whatever could be confirmed or resent before a purge still can after it", async () => {
  const system = await systemForTest(
    {
      POSTPROOF_RETENTION_DAYS: "1",
      POSTPROOF_LIMIT_RESEND: "100/1s",
      POSTPROOF_LIMIT_MAIL_PER_ADDRESS: "100/1s",
      POSTPROOF_LIMIT_MAIL_PER_INBOX: "100/1s",
    },
    { worker: false },
  );
  const step = fc.record({
    action: fc.constantFrom("request", "request", "resend", "confirm", "cancel"),
    pick: fc.nat(),
    lifetimeSeconds: fc.constantFrom(60, 1800, 86_400),
    minutes: fc.constantFrom(0, 20, 300, 700, 1430),
  });
  const people = [];
  const seen = new Set();
  for (const { action, pick, lifetimeSeconds, minutes } of await fc.sample(step, { seed: 7, numRuns: 16 })) {
    const worker = await startMail(system.runtime);
    const person = people.at(-1 - (pick % 3));
    if (action === "request" || !person) people.push(await system.mailed({ lifetimeSeconds }));
    else if (action === "resend") await system.resend(person.requestId);
    else if (action === "confirm") await system.confirm({ token: person.token });
    else await system.cancel(person.requestId);
    await expect.poll(() => count(system, "verification_attempts where seed is not null")).toBe(0);
    await worker.stop();
    await age(system, `${minutes} minutes`);
    await expireDue(system.runtime);

    const statuses = () => Promise.all(people.map(({ requestId }) => system.status(requestId)));
    const before = await statuses();
    await purgeAll(system);
    for (const [index, after] of (await statuses()).entries()) {
      const isAlive = before[index]?.status === "pending" || before[index]?.resendable;
      if (isAlive) expect(after).toMatchObject({ status: before[index].status, resendable: true });
      seen.add(isAlive ? before[index].status : after ? "kept" : "purged");
    }
  }
  expect(seen).toEqual(new Set(["pending", "expired", "kept", "purged"]));
});

test("mail that still waits, or whose end is only now recorded, keeps its story however old", async () => {
  const system = await systemForTest();
  const unmarked = await system.mailed();
  await system.worker.stop();
  const waiting = await system.request(uniqueEmail());
  await age(system, "40 days");
  await purgeAll(system);
  expect(await count(system, "verifications")).toBe(2);

  await system.addWorker();
  await system.attemptOnce(waiting.requestId, { status: "failed" });
  await expect.poll(() => purgeAll(system).then(() => system.story(unmarked.requestId))).toEqual([]);
  expect(await system.story(waiting.requestId)).toHaveLength(1);
});

test("a verification stays until the host app has been told, unless webhooks were turned off", async () => {
  const { system, app } = await systemWithHostApp();
  const { token, email } = await system.mailed();
  await system.worker.stop();
  await system.confirm({ token });
  await age(system, "40 days");
  await purgeAll(system);
  const worker = await system.addWorker();
  expect(await app.event()).toMatchObject({ type: "verification.verified", data: { email } });

  const untold = await system.mailed();
  await worker.stop();
  await system.confirm({ token: untold.token });
  await age(system, "31 days");
  await purgeAll(system);
  expect(await system.sql("select status from postproof.webhook_outbox")).toEqual([{ status: "pending" }]);
  await purgeAll({ runtime: await system.addRuntime({ POSTPROOF_WEBHOOK_URL: "" }) });
  expect(await count(system, "verifications")).toBe(0);
});

test("a suppression outlasts the retention, and goes when it ends", async () => {
  const system = await systemForTest({ POSTPROOF_SUPPRESS_DEAD_DAYS: "60" });
  const email = uniqueEmail();
  system.relay.setFault(email, { kind: "reject" });
  await system.attemptOnce((await system.request(email)).requestId, { status: "failed" });
  await system.worker.stop();
  for (const left of [1, 0]) {
    await age(system, "31 days");
    await purgeAll(system);
    expect([await count(system, "verifications"), await count(system, "suppressions")]).toEqual([0, left]);
  }
});

test("staff's sessions and challenges go when they end, and the audit log after a year", async () => {
  const system = await systemForTest({}, { worker: false });
  await newStaff(system, "viewer");
  await system.sql(`insert into postproof.staff_sessions (id, user_id, session_token, expires_at)
    select 's', id, 't', now() + interval '12 hours' from postproof.staff`);
  await system.sql(`insert into postproof.staff_challenges (id, identifier, value, expires_at)
    values ('c', 'i', 'v', now() + interval '10 minutes')`);
  const tables = ["staff", "staff_sessions", "staff_challenges", "audit_log"];
  for (const [passed, left] of [
    ["5 minutes", [1, 1, 1, 1]],
    ["364 days", [1, 0, 0, 1]],
    ["2 days", [1, 0, 0, 0]],
  ]) {
    await age(system, passed);
    await purgeAll(system);
    expect(await Promise.all(tables.map((table) => count(system, table)))).toEqual(left);
  }
});

test("every table is purged, goes with a row that is, or is known not to grow with traffic", async () => {
  const system = await systemForTest({}, { worker: false });
  const others = await system.sql(
    `select relname from pg_class c where relnamespace = 'postproof'::regnamespace and relkind = 'r'
       and relname <> all($1) and not exists (select from pg_constraint where conrelid = c.oid and confdeltype = 'c')
     order by relname`,
    [Object.keys(PURGES)],
  );
  expect(
    others.map((table) => table.relname),
    "give a new table its line in PURGES",
  ).toEqual(["api_keys", "compatibility", "purges", "routes", "staff", "tally_totals", "users", "workers"]);
});

test("a backlog goes in batches, past a locked user, whose turn comes in the next pass", async () => {
  const system = await systemForTest({}, { worker: false });
  const total = 2 * VERIFICATIONS_PER_BATCH + 1;
  const requests = await Promise.all(Array.from({ length: total }, () => system.request(uniqueEmail())));
  await Promise.all(requests.map(({ requestId }) => system.cancel(requestId)));
  await age(system, "31 days");
  const holder = await otherConnection(system);
  await holder.query(`begin; select from postproof.users for no key update limit 1`);

  await runPurge(system.runtime, "verifications", PURGES.verifications);
  expect(total - (await count(system, "verifications"))).toBeOneOf([
    VERIFICATIONS_PER_BATCH - 1,
    VERIFICATIONS_PER_BATCH,
  ]);
  // The purge alone: a whole worker would lock these users too, as it drops their jobs.
  for (const runtime of [system.runtime, await system.addRuntime()]) system.hold(startPurging(runtime));
  await expect.poll(() => count(system, "purges where name = 'verifications' and place is null")).toBe(1);
  expect([await count(system, "verifications"), await count(system, "users")]).toEqual([1, 1]);

  await holder.query("rollback");
  await purgeAll(system);
  expect(await count(system, "users")).toBe(0);
});

test("workers share one pace: a purge that is not due does nothing in another process", async () => {
  const system = await systemForTest({}, { worker: false });
  let batches = 0;
  const purge = { everySeconds: 600, batch: async () => ({ removed: ++batches }) };
  const runtimes = [system.runtime, await system.addRuntime(), await system.addRuntime()];
  await Promise.all(runtimes.map((runtime) => runPurge(runtime, "probe", purge)));
  expect(await runPurge(runtimes[1], "probe", purge)).toBeGreaterThan(500_000);
  expect(batches).toBe(1);
});

test("the budgets of a flood of callers go when their windows close, and open ones keep their count", async () => {
  const system = await systemForTest({ POSTPROOF_LIMIT_REQUEST_PER_IP: "1/10m" }, { worker: false });
  const admit = (ipDigest) => system.runtime.operations.admit("request_per_ip", stranger({ ipDigest }));
  await Promise.all(Array.from({ length: ROWS_PER_BATCH + 50 }, (_, index) => admit(`caller-${index}`)));
  await age(system, "11 minutes");
  await admit("caller-0");
  await system.addWorker();
  await expect.poll(() => count(system, "budgets")).toBe(1);
  expect(await admit("caller-0")).toMatchObject({ outcome: "rate_limited" });
});

test("a link that is opened while its verification is being removed gets an answer", async () => {
  const system = await systemForTest();
  const { token } = await system.mailed();
  const remover = await otherConnection(system);
  await remover.query("begin; delete from postproof.verifications");
  const opened = system.runtime.operations.openLink({ token, caller: stranger() });
  const waiting =
    "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
  await expect.poll(() => system.sql(waiting)).not.toEqual([]);
  await remover.query("commit");
  await opened;
  expect(await count(system, "events")).toBe(0);
});
