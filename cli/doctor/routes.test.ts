import { expect, test, vi } from "vitest";
import { createReportReceiver } from "../../lib/deliveries/receive-reports.ts";
import { readRouteStates } from "../../lib/deliveries/routes/read.ts";
import { age } from "../../test/support/age.ts";
import { hostApp } from "../../test/support/callers.ts";
import { runCommand } from "../../test/support/command.ts";
import { SOUND_ZONE, startDns } from "../../test/support/dns.ts";
import { newSigningSecret } from "../../test/support/host-app.ts";
import { startMailApi } from "../../test/support/mail-apis/start.ts";
import { asPosted, STAND_INS } from "../../test/support/providers.ts";
import { systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { held } from "../../test/support/transport.ts";
import { freePort } from "../local/ports.ts";
import { examine } from "./examine.ts";

const PUBLIC_URL = `http://127.0.0.1:${await freePort()}`;
const to = "jo@example.test";

/** The findings on one subject, each as a line. */
async function doctor(system, changes = {}, sending = undefined, subject = "relay") {
  const all = await examine(
    { ...system.environment, PUBLIC_URL, ...changes },
    await startDns(SOUND_ZONE),
    sending,
  );
  return all
    .filter((one) => one.subject === subject)
    .map(({ level, text, fix = "" }) => `${level}: ${text} ${fix}`);
}
const lines = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test("every route is tried, and a fix names the route's own setting", async () => {
  const system = await systemForTest({}, { worker: false });
  const api = held(await startMailApi("postmark"));
  const routes = { POSTPROOF_ROUTES: "default,backup", ...api.settings("BACKUP__") };
  expect(await doctor(system, routes)).toEqual(lines(/^ok: Route default/, /^ok: Route backup .* our key/));
  expect(await doctor(system, { ...routes, BACKUP__POSTPROOF_MAIL_API_KEY: "wrong" })).toEqual(
    lines(
      /^ok: Route default/,
      /^fault: Route backup .* refuses our sign-in.*BACKUP__POSTPROOF_MAIL_API_KEY/,
    ),
  );
  expect(await doctor(system, { ...routes, POSTPROOF_MAIL_CA_FILE: "gone.pem" })).toEqual(
    lines(/^ok: Route backup/),
  );
  expect(await doctor(system, { POSTPROOF_MAIL_API_KEY: "unused" })).toEqual(
    lines(/^ok/, /^warning: .*not used/),
  );
  expect(await doctor(system, { SMTP_USR: "acme", SMTP_PASSWORD: "hunter2" })).toEqual(
    lines(/^ok/, /^warning: SMTP_PASSWORD is not used.*SMTP_USER/),
  );
  expect([...system.mails, ...api.mails]).toEqual([]);
});

test("--send finds the refusals that come only after the message", async () => {
  const system = await systemForTest({}, { worker: false });
  for (const [outage, pattern] of [
    ["refuse-quota", /^fault: .*our quota is spent \(550 5.4.5/],
    ["refuse-rate", /^fault: .*too fast.*POSTPROOF_MAILS_PER_SECOND/],
    ["refuse-account", /^fault: .*our account/],
    ["refuse-relaying", /^fault: .*does not let us relay/],
    ["hang-up", /^fault: .*no clear answer/],
  ]) {
    await system.relay.setOutage(outage);
    expect(await doctor(system, {}, { to, waitSeconds: 0 })).toEqual(lines(pattern));
  }
});

test("a real mail that is taken outweighs a refusal of the check's own address", async () => {
  const system = await systemForTest({}, { worker: false });
  system.relay.setFault("verify@acme.example", { kind: "reject", reply: "550 relay not permitted" });
  expect(await doctor(system, {}, { to, waitSeconds: 0 })).toEqual(
    lines(/^ok: .*took the mail/, /^ok: No report/),
  );
});

test("a route that the workers rest is never ok, until it takes a mail", async () => {
  const system = await systemForTest();
  await system.relay.setOutage("refuse-quota");
  await system.request(uniqueEmail());
  await vi.waitFor(
    async () => expect((await readRouteStates(system.runtime.db, ["default"]))[0].rest).toBeDefined(),
    20_000,
  );
  await system.worker.stop();
  expect(await doctor(system)).toEqual(lines(/^fault: .* rests since .*our quota is spent/));
  await system.sql("update postproof.routes set probe_at = now() - interval '1 hour'");
  expect(await doctor(system)).toEqual(lines(/^warning: .* rests since .*--send/));
  await system.relay.setOutage(undefined);
  expect(await doctor(system, {}, { to, waitSeconds: 0 })).toEqual(
    lines(/^ok/, /^ok: .*took the mail/, /^ok: No report is awaited/, /^warning: .* rests since/),
  );
});

test.each([
  ["delivered", 30, /^ok: Its report came: the mail was delivered/],
  ["dead", 30, /^fault: .*bounced \(mailbox_unknown\)/],
  [undefined, 0, /^warning: No report came in 0 s.*provider-events\/postmark/],
])("--send waits for the report, which says %s", async (what, waitSeconds, pattern) => {
  const provider = STAND_INS.postmark();
  const system = await systemForTest(
    { ...provider.settings, POSTPROOF_MAIL_PROVIDER: "postmark" },
    { worker: false },
  );
  const receive = createReportReceiver(system.runtime);
  async function report() {
    if (!what) return;
    const posted = asPosted(provider.sign(provider.event(system.mails[0], what, "id")));
    await receive("postmark", posted, hostApp());
  }
  expect(await doctor(system, {}, { to, waitSeconds, onWait: report })).toEqual(
    lines(/^ok/, /^ok: .*took the mail/, pattern),
  );
  expect(await system.sql("select from postproof.suppressions")).toEqual([]);
});

test("the command sends one mail by each route, says that it waits, and refuses a bad address", async () => {
  const system = await systemForTest({}, { worker: false });
  const api = held(await startMailApi("resend"));
  const environment = {
    ...system.environment,
    ...api.settings("BACKUP__"),
    PUBLIC_URL,
    POSTPROOF_ROUTES: "default,backup",
    BACKUP__POSTPROOF_RESEND_WEBHOOK_SECRET: newSigningSecret(),
  };
  const run = async (...more) =>
    runCommand(["doctor", "--dns-server", await startDns(SOUND_ZONE), ...more], environment);
  const { stdout, stderr } = await run("--send", ` ${to} `, "--wait", "1", "--json");
  expect(stderr).toMatch(/^Route backup .* Waiting up to 1 s/);
  expect(JSON.parse(stdout)).toContainEqual(expect.objectContaining({ text: "No report came in 1 s." }));
  expect([...system.mailsTo(to), ...api.mailsTo(to)].map(({ subject }) => subject)).toEqual(
    lines(/^\[Test of the route default\]/, /^\[Test of the route backup\]/),
  );
  expect(await run("--send", "jo")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^--send needs one/),
  });
});

test("webhooks that wait long are a warning", async () => {
  const webhook = { POSTPROOF_WEBHOOK_URL: PUBLIC_URL, POSTPROOF_WEBHOOK_SECRET: newSigningSecret() };
  const system = await systemForTest(webhook);
  const ofWebhook = () => doctor(system, {}, undefined, "webhook");
  expect(await ofWebhook()).toEqual(lines(/^ok: None is waiting/));
  const { token } = await system.mailed();
  await system.worker.stop();
  await system.confirm({ token });
  expect(await ofWebhook()).toEqual(lines(/^ok: Waiting: 1/));
  await age(system, "20 minutes");
  expect(await ofWebhook()).toEqual(
    lines(/^warning: Waiting: 1, the oldest for 20 min.*POSTPROOF_WEBHOOK_URL/),
  );
});
