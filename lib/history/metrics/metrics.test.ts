import { expect, test } from "vitest";
import { administer, urlOfDatabase } from "../../../test/support/administer.ts";
import { age } from "../../../test/support/age.ts";
import { systemForFile, uniqueEmail } from "../../../test/support/system.ts";
import { addWeb } from "../../../test/support/web.ts";

const system = await systemForFile({}, { worker: false });
const { url, apiKey, api } = await addWeb(system);
const get = (key) => fetch(`${url}/metrics`, { headers: key ? { authorization: `Bearer ${key}` } : {} });

/** Each series, without the common prefix, and its value. */
async function scrape() {
  const text = await (await get(apiKey)).text();
  return Object.fromEntries(
    [...text.matchAll(/^postproof_(.+) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]),
  );
}
const failures = (database, provider, invalidToken) => ({
  'failures_total{class="database"}': database,
  'failures_total{class="provider"}': provider,
  'failures_total{class="invalid_token"}': invalidToken,
  'failures_total{class="internal"}': 0,
});

test("it needs a key, and answers in Prometheus's format", async () => {
  expect([(await get()).status, (await get("pp_wrong")).status]).toEqual([401, 401]);
  expect((await get(apiKey)).headers.get("content-type")).toMatch(/^text\/plain; version=0\.0\.4/);
  expect(await scrape()).toMatchObject({ ...failures(0, 0, 0), workers: 0, waiting_mail: 0 });
});

test("it sums all processes, keeps failures apart, and never counts down, through a purge", async () => {
  const others = [await system.addRuntime(), await system.addRuntime()];
  const [good, dead] = [uniqueEmail(), "nobody@dead-domain.example"];
  system.relay.setFault(dead, { kind: "reject" });
  await Promise.all([system.request(good, {}, others[0]), system.request(dead, {}, others[1])]);
  await age(system, "100 seconds");
  const waiting = await scrape();
  expect(waiting.waiting_mail).toBe(2);
  expect(waiting.oldest_waiting_mail_seconds).toBeGreaterThanOrEqual(100);

  const workers = [await system.addWorker(), await system.addWorker()];
  await system.confirm({ token: (await system.mailTo(good)).token }, others[0]);
  for (const token of ["nonsense", "0".repeat(40), "other nonsense"])
    await system.confirm({ token }, others[1]);
  await expect.poll(scrape).toMatchObject({
    ...failures(0, 1, 3),
    'events_total{event="attempt.created",reason=""}': 2,
    'events_total{event="delivery.failed",reason="mailbox_unknown"}': 1,
    'events_total{event="token.consumed",reason="link"}': 1,
    'events_total{event="token.rejected",reason="malformed"}': 2,
    'time_to_send_seconds_bucket{le="60"}': 0,
    'time_to_send_seconds_bucket{le="300"}': 1,
    'time_to_send_seconds_bucket{le="+Inf"}': 1,
    time_to_send_seconds_sum: expect.toSatisfy((seconds) => seconds >= 100 && seconds < 300),
    time_to_confirm_seconds_count: 1,
    workers: 2,
    waiting_mail: 0,
  });
  const before = await scrape();
  expect(Object.keys(before).join()).not.toMatch(/example|nonsense/);

  for (const worker of workers) await worker.stop();
  await age(system, "31 days");
  expect((await scrape())['purge_lag_seconds{purge="verifications"}']).toBeGreaterThan(30 * 86_400);
  const worker = await system.addWorker();
  await expect.poll(scrape).toMatchObject({ 'purged_total{purge="verifications"}': 2 });
  await expect
    .poll(() => system.sql("select from postproof.tallies where name = 'attempt.created'"))
    .toEqual([]);
  const counters = Object.entries(before).filter(([name]) => /^(events|failures|time)_/.test(name));
  expect(await scrape()).toMatchObject(Object.fromEntries(counters));
  await worker.stop();
});

test("a call that failed while the database was away is counted once it is back", async () => {
  const { DATABASE_URL } = system.environment;
  const name = new URL(DATABASE_URL).pathname.slice(1);
  const onServer = (text) => administer(urlOfDatabase(DATABASE_URL, "postgres"), text);
  await onServer(`alter database ${name} allow_connections false`);
  await onServer(`select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = '${name}'`);
  expect((await api("POST", "/verifications", { email: uniqueEmail() })).status).toBe(503);
  await onServer(`alter database ${name} allow_connections true`);
  await expect.poll(async () => (await scrape())['failures_total{class="database"}']).toBeGreaterThan(0);
});
