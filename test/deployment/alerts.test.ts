import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { run } from "../../cli/local/programs.ts";
import { scratchFolder } from "../support/files.ts";

const RULES = resolve("deploy/alerts.yml");
const rules = readFileSync(RULES, "utf8");

const event = (name, reason = "") => `postproof_events_total{event="${name}",reason="${reason}"}`;
const failures = (kind) => `postproof_failures_total{class="${kind}"}`;
const up = (route) => `postproof_route_up{route="${route}"}`;
const tries = (route, outcome) => `postproof_route_tries_total{route="${route}",outcome="${outcome}"}`;
const steady = (value) => `${value}x60`;
const perMinute = (count) => `0+${count}x60`;
const onceAtMinute35 = (count) => `0x34 ${count}x25`;
const [SENT, CONSUMED, WEBHOOKS] = [
  event("delivery.sent"),
  event("token.consumed", "link"),
  event("webhook.sent", "verification.verified"),
];

/** An hour of a busy, sound installation, a sample a minute. */
const HEALTHY = {
  postproof_workers: steady(2),
  [up("default")]: steady(1),
  [up("backup")]: steady(1),
  [tries("default", "sent")]: perMinute(100),
  postproof_waiting_mail: steady(5),
  postproof_oldest_waiting_mail_seconds: steady(3),
  postproof_waiting_webhooks: steady(4),
  'postproof_purge_lag_seconds{purge="verifications"}': steady(50),
  [SENT]: perMinute(100),
  [CONSUMED]: perMinute(70),
  [WEBHOOKS]: perMinute(70),
  [failures("provider")]: perMinute(5),
  [failures("invalid_token")]: perMinute(20),
  [failures("database")]: steady(900),
  [failures("internal")]: steady(7),
};

/** What differs from a sound hour, and the alerts that fire at its 40th minute. */
const CASES = [
  ["nothing", {}, []],
  ["a restart of the only worker", { postproof_workers: "1x38 0 0 1x20" }, []],
  ["one failed connection", { [up("default")]: "1x38 0 0 1x20" }, []],
  [
    "six database failures, which two instances both report",
    { [failures("database")]: onceAtMinute35(6) },
    [],
  ],
  [
    "a quiet night with one bounce",
    {
      [SENT]: onceAtMinute35(1),
      [CONSUMED]: steady(0),
      [failures("provider")]: onceAtMinute35(1),
      [failures("invalid_token")]: onceAtMinute35(3),
    },
    [],
  ],
  ["no metrics", { postproof_workers: "2x30 stale" }, ["PostproofDown"]],
  ["no worker", { postproof_workers: "2x30 0x30" }, ["PostproofNoWorker"]],
  ["one route that rests while the other sends", { [up("default")]: "1x20 0x40" }, ["PostproofRouteRests"]],
  [
    "every route resting",
    { [up("default")]: "1x32 0x28", [up("backup")]: "1x33 0x27", [SENT]: "0+100x33 3300x26" },
    ["PostproofCannotSend"],
  ],
  [
    "routes that limit our rate, and send in between",
    { [up("default")]: "1x32 0x28", [up("backup")]: "1x33 0x27" },
    [],
  ],
  [
    "routes that no mail has needed since they failed",
    {
      [up("default")]: steady(0),
      [up("backup")]: steady(0),
      [tries("default", "sent")]: steady(9),
      [SENT]: steady(9),
      [failures("provider")]: steady(9),
      postproof_waiting_mail: steady(0),
    },
    [],
  ],
  [
    "a missing secret",
    { [event("delivery.retried", "secret_missing")]: perMinute(1) },
    ["PostproofSecretMissing"],
  ],
  ["a growing wait", { postproof_oldest_waiting_mail_seconds: perMinute(60) }, ["PostproofMailIsLate"]],
  [
    "a mail given up",
    { [event("delivery.failed", "waited_too_long")]: onceAtMinute35(1) },
    ["PostproofMailGivenUp"],
  ],
  ["many bounces", { [failures("provider")]: perMinute(30) }, ["PostproofProviderFailures"]],
  [
    "few confirmations",
    { [CONSUMED]: perMinute(5), [failures("invalid_token")]: steady(0) },
    ["PostproofNobodyConfirms"],
  ],
  ["a database outage", { [failures("database")]: onceAtMinute35(50) }, ["PostproofDatabaseFailures"]],
  ["shed calls", { [event("call.shed")]: onceAtMinute35(50) }, ["PostproofOverloaded"]],
  ["an internal fault", { [failures("internal")]: onceAtMinute35(1) }, ["PostproofInternalFailures"]],
  ["guessing", { [failures("invalid_token")]: perMinute(200) }, ["PostproofInvalidTokens"]],
  [
    "a spent public budget",
    { [event("request.refused", "public_mail")]: onceAtMinute35(1) },
    ["PostproofPublicMailBudgetSpent"],
  ],
  ["a dead endpoint", { [WEBHOOKS]: steady(70) }, ["PostproofHostAppNotTold"]],
  [
    "a stuck purge",
    { 'postproof_purge_lag_seconds{purge="verifications"}': steady(30_000) },
    ["PostproofPurgeIsBehind"],
  ],
];

const promtool = (...args) =>
  run("promtool", args).catch(({ stdout, stderr }) => expect.fail(`${stdout}${stderr}`));

test("promtool accepts the rules", () => promtool("check", "rules", "--lint=all", "--lint-fatal", RULES));

/** The same hour in one of two apps. The other stays sound, and must not hide it. */
function besideSoundApp(changes) {
  const isOfProcesses = (series) => /workers|purge|call\.shed|database/.test(series);
  const inApp = (app, all) =>
    Object.entries(all).map(([series, values]) => [
      isOfProcesses(series) ? series : series.replace(/\{|$/, `{app="${app}",`).replace(/,$/, "}"),
      values,
    ]);
  return Object.fromEntries([...inApp("default", HEALTHY), ...inApp("blog", { ...HEALTHY, ...changes })]);
}

test.each(
  CASES.flatMap(([name, changes, firing]) => [
    [name, { ...HEALTHY, ...changes }, firing],
    [`${name}, beside a sound app`, besideSoundApp(changes), firing],
  ]),
)("the alerts for %s", async (_, hour, firing) => {
  const input_series = Object.entries(hour).flatMap(([series, values]) =>
    ["a", "b"].map((instance) => ({
      series: series.replace(/\{|$/, `{job="postproof",instance="${instance}",`).replace(/,$/, "}"),
      values,
    })),
  );
  const expected = {
    expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
    eval_time: "40m",
    exp_samples: firing.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
  };
  const file = join(scratchFolder(), "test.yml");
  writeFileSync(
    file,
    JSON.stringify({
      rule_files: [RULES],
      tests: [{ interval: "1m", input_series, promql_expr_test: [expected] }],
    }),
  );
  await promtool("test", "rules", file);
});

test("every alert has a case above, and its section of the runbook names it", () => {
  const alerts = [...rules.matchAll(/alert: (\w+).*?runbook: (\S+)/gs)];
  expect(alerts.map(([, name]) => name).sort()).toEqual(CASES.flatMap(([, , firing]) => firing).sort());
  const sections = readFileSync("docs/runbook.md", "utf8").split("\n## ");
  const anchorOf = (section) => section.split("\n")[0].toLowerCase().replace(/,/g, "").replaceAll(" ", "-");
  for (const [, name, anchor] of alerts)
    expect(sections.find((one) => anchorOf(one) === anchor)).toContain(name);
});
