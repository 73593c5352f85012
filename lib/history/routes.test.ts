import { expect, test } from "vitest";
import { startRelay } from "../../cli/local/relay.ts";
import { runCommand } from "../../test/support/command.ts";
import { systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { readOverview } from "./dashboards/overview.ts";
import { takeReadings } from "./metrics/read.ts";
import { renderMetrics } from "./metrics/render.ts";

test.each([
  ["refuse-quota", "relay_quota_spent"],
  ["refuse-rate", "relay_limits_rate"],
  ["refuse-account", "relay_refuses_account"],
  ["refuse-greeting", "relay_refuses_greeting"],
  ["refuse-relaying", "relay_refuses_relaying"],
  ["refuse-sender", "relay_refuses_sender"],
  ["refuse-password", "relay_refuses_password"],
  ["down", "relay_down"],
])("under %s, the mail that met it and the mail behind it are both %s", async (outage, code) => {
  const system = await systemForTest();
  await system.relay.setOutage(outage);
  await system.attemptOnce((await system.request(uniqueEmail())).requestId, { diagnosis: { code } });
  const { requestId } = await system.request(uniqueEmail());
  expect(await system.story(requestId)).toMatchObject([{ diagnosis: { code } }]);
});

test("events, overview, metrics and trace tell of a route that rests and one that takes over", async () => {
  const backup = await startRelay(() => {});
  const system = await systemForTest({ POSTPROOF_ROUTES: "default,backup", BACKUP__SMTP_URL: backup.url });
  system.hold(backup);
  const metrics = async () => (await renderMetrics(await takeReadings(system.runtime))).text;
  const routes = async () => (await readOverview(system.runtime, "1h")).routes;
  await system.relay.setOutage("refuse-quota");
  const { requestId } = await system.request(uniqueEmail());

  const { events } = await system.attemptOnce(requestId, { status: "sent" });
  expect(events.map(({ type, route }) => `${type} ${route}`)).toEqual([
    "attempt.created null",
    "outbox.committed null",
    "delivery.claimed default",
    "delivery.retried default",
    "delivery.claimed backup",
    "delivery.sent backup",
  ]);
  await expect.poll(routes).toMatchObject([
    { name: "default", unsent: 1, rest: { reason: "relay_quota", detail: expect.stringContaining("Daily") } },
    { name: "backup", sent: 1, rest: null },
  ]);
  expect((await metrics()).split("\n")).toEqual(
    expect.arrayContaining([
      'postproof_route_up{route="default"} 0',
      'postproof_route_up{route="backup"} 1',
      'postproof_route_resting{route="default",reason="relay_quota"} 1',
      'postproof_route_rests_total{route="default",reason="relay_quota"} 1',
      'postproof_route_tries_total{route="default",outcome="retry"} 1',
      'postproof_route_tries_total{route="backup",outcome="sent"} 1',
      'postproof_failures_total{class="provider"} 1',
    ]),
  );
  expect(await metrics()).not.toContain('event="route.');

  // A mail in line is held up by nothing, and `trace` sees that with no setting but the database's.
  await expect.poll(() => system.sql("select from postproof.routes")).toHaveLength(2);
  await system.worker.stop();
  await system.sql(
    "insert into postproof.workers (id, host, connections, seen_at) values (gen_random_uuid(), 'busy', 1, 'infinity')",
  );
  const inLine = await system.request(uniqueEmail());
  const trace = async (id) =>
    (await runCommand(["trace", id], { DATABASE_URL: system.environment.DATABASE_URL })).stdout;
  expect(await trace(requestId)).toMatch(
    /delivery\.retried.*route default\n(.*\n)*.*delivery\.sent.*route backup/,
  );
  expect(await trace(inLine.requestId)).toMatch(/^Waiting to be sent\n.*goes by the route backup/);
});
