import { expect, onTestFinished, test } from "vitest";
import { readSettings } from "../../lib/config/settings.ts";
import { listen } from "../../lib/http/listen.ts";
import { age } from "../../test/support/age.ts";
import { runCommand } from "../../test/support/command.ts";
import { createDatabase, useDurableServer } from "../../test/support/database.ts";
import { SOUND_ZONE, startDns } from "../../test/support/dns.ts";
import { systemForFile, systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { addWeb } from "../../test/support/web.ts";
import { freePort } from "../local/ports.ts";
import { startRelay } from "../local/relay.ts";
import { examine } from "./examine.ts";
import { judgePublicUrl } from "./public-url.ts";

await useDurableServer();
const system = await systemForFile();
const { url } = await addWeb(system);
const sound = { ...system.environment, PUBLIC_URL: url, SMTP_USER: "acme", SMTP_PASSWORD: "hunter2" };

const findings = async (changes) => examine({ ...sound, ...changes }, await startDns(SOUND_ZONE));
async function expectOneFault(changes, subject, pattern) {
  const all = await findings(changes);
  const faults = all
    .filter(({ level }) => level === "fault")
    .map((one) => [one.subject, `${one.text} ${one.fix}`]);
  expect(faults).toEqual([[subject, expect.stringMatching(pattern)]]);
  expect(JSON.stringify(all)).not.toContain("hunter2");
}

async function relayWith(options) {
  const relay = await startRelay(() => expect.fail("the doctor sent a mail"), options);
  onTestFinished(relay.stop);
  return relay;
}

test("the command passes a sound installation, sends nothing, and fails on a fault", async () => {
  const doctor = async (zone, ...more) =>
    runCommand(["doctor", "--dns-server", await startDns(zone), ...more], sound);
  const passed = await doctor(SOUND_ZONE);
  expect(passed).toMatchObject({ code: 0, stderr: "" });
  expect([...passed.stdout.matchAll(/^ok +(\S+)/gm)].map(([, subject]) => subject)).toEqual([
    "settings",
    "database",
    "workers",
    "relay",
    "PUBLIC_URL",
    "SPF",
    "DMARC",
  ]);
  expect(system.relay.tries("verify@acme.example")).toBe(1);
  expect(system.mails).toEqual([]);

  expect(await doctor({})).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^fault +SPF .*\n +Fix: Publish/m),
  });
  expect(JSON.parse((await doctor({}, "--json")).stdout).at(-1)).toMatchObject({
    subject: "DMARC",
    level: "fault",
  });
  await expect(examine(sound, "resolver")).rejects.toThrow("--dns-server needs an IP address");
});

test("wrong settings are listed, and the database is still checked", async () => {
  const wrong = { POSTPROOF_SECRET: "hunter2", PORT: "x" };
  await expectOneFault(wrong, "settings", /POSTPROOF_SECRET is wrong.*PORT is wrong/s);
  expect((await findings(wrong)).map(({ subject }) => subject)).toEqual(["settings", "database", "workers"]);
  await expectOneFault({ POSTPROOF_LOGO_FILE: "gone.png" }, "settings", /gone\.png cannot be read/);
  await expectOneFault({ POSTPROOF_DENIED_DOMAINS_FILE: "gone.txt" }, "settings", /gone\.txt cannot be read/);
  await expectOneFault({ POSTPROOF_DKIM_SELECTOR: "one" }, "settings", /POSTPROOF_DKIM_KEY_FILE/);
});

test("each fault of the database has its fix", async () => {
  const changed = (parts) => ({ DATABASE_URL: Object.assign(new URL(sound.DATABASE_URL), parts).href });
  await expectOneFault(changed({ password: "hunter2" }), "database", /wrong user or password.*DATABASE_URL/);
  await expectOneFault(changed({ port: await freePort() }), "database", /ECONNREFUSED/);
  await expectOneFault(
    changed({ search: "options=-c default_transaction_read_only%3Don" }),
    "database",
    /read-only/,
  );
  const empty = await createDatabase({ empty: true });
  onTestFinished(empty.drop);
  await expectOneFault({ DATABASE_URL: empty.url }, "database", /postproof migrate/);
});

test("it notices that no worker runs, how long mail has waited, and that there is no key", async () => {
  const idle = await systemForTest({}, { worker: false });
  const { DATABASE_URL } = idle.environment;
  await idle.request(uniqueEmail());
  await age(idle, "20 minutes");
  await expectOneFault(
    { DATABASE_URL },
    "workers",
    /Waiting mail: 1, the oldest for 20 min.*postproof worker/,
  );

  await idle.relay.setOutage("down");
  await idle.addWorker();
  expect(await findings({ DATABASE_URL })).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ subject: "workers", level: "warning" }),
      expect.objectContaining({ level: "warning", text: "There is no API key." }),
    ]),
  );
});

test.each([
  ["down", {}, /does not answer.*ECONNREFUSED/],
  ["no-greeting", { POSTPROOF_SMTP_TIMEOUT_SECONDS: "1" }, /does not answer/],
  ["refuse-password", {}, /refuses our sign-in \(535/],
  ["refuse-password", { SMTP_USER: "" }, /refuses our sign-in \(530.*SMTP_USER/],
  ["refuse-sender", {}, /refuses our sender.*MAIL_FROM/],
  ["refuse-greeting", {}, /refuses our greeting.*POSTPROOF_SMTP_EHLO_NAME/],
  ["refuse-relaying", {}, /does not let us relay.*IP address/],
])("a relay's outage is named: %s %j", async (outage, changes, pattern) => {
  const relay = await relayWith();
  await relay.setOutage(outage);
  await expectOneFault({ SMTP_URL: relay.url, ...changes }, "relay", pattern);
});

test("TLS is reported where it works, and explained where the scheme is wrong", async () => {
  const ofRelay = async (SMTP_URL) =>
    (await findings({ SMTP_URL })).filter(({ subject }) => subject === "relay");
  const relay = await relayWith({ disabledCommands: [], hideSMTPUTF8: true });
  relay.setFault("verify@acme.example", { kind: "reject", times: 1 });
  expect(await ofRelay(relay.url)).toMatchObject([
    { level: "ok", text: expect.stringContaining("speaks TLS, accepts our sign-in and takes our sender") },
    { level: "warning", fix: expect.stringContaining("SMTPUTF8") },
  ]);
  await expectOneFault({ SMTP_URL: relay.url.replace("smtp:", "smtps:") }, "relay", /over TLS.*smtp:\/\//);
});

test("PUBLIC_URL must lead to Postproof itself", async () => {
  const other = await listen("127.0.0.1", 0, (_, response) => response.end("Welcome"));
  onTestFinished(other.stop);
  await expectOneFault(
    { PUBLIC_URL: `http://127.0.0.1:${other.port}` },
    "PUBLIC_URL",
    /200, but not from Postproof/,
  );
  await expectOneFault({ PUBLIC_URL: `http://127.0.0.1:${await freePort()}` }, "PUBLIC_URL", /ECONNREFUSED/);
});

test.each([
  ["https://verify.acme.example", "127.0.0.1", []],
  ["https://verify.acme.example", "none", [{ level: "warning" }]],
  ["http://verify.acme.example", "none", [{ level: "fault" }]],
  ["http://[::1]:3000", "none", [{ level: "warning" }]],
])("%s with the trusted proxies %s", (PUBLIC_URL, POSTPROOF_TRUSTED_PROXIES, expected) => {
  expect(judgePublicUrl(readSettings({ ...sound, PUBLIC_URL, POSTPROOF_TRUSTED_PROXIES }))).toMatchObject(
    expected,
  );
});
