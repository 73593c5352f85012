import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BLOG } from "../../test/support/apps.ts";
import { scratchFolder } from "../../test/support/files.ts";
import { offlineSettings } from "../../test/support/offline-settings.ts";
import { readDatabaseUrl, readSettingsFile, settingsSchema } from "./settings.ts";

const WHSEC = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;
const BACKUP = { POSTPROOF_ROUTES: "default,backup", BACKUP__SMTP_URL: "smtp://127.0.0.1" };
const fileOf = (content) => join(scratchFolder({ secret: content }), "secret");

function faultsOf(given) {
  try {
    offlineSettings({ ...BLOG, ...BACKUP, ...given });
    return [];
  } catch (error) {
    return error.message.split("\n  ").slice(1);
  }
}

test("secrets come from files, behind a prefix too, without a BOM or a line end", () => {
  const settings = offlineSettings({
    ...BLOG,
    POSTPROOF_ROUTES: "default,backup",
    POSTPROOF_SECRET: "",
    POSTPROOF_SECRET_FILE: fileOf(`${"k".repeat(32)}\n`),
    SMTP_PASSWORD_FILE: fileOf("\ufeffpäss #1\r\n"),
    BACKUP__SMTP_URL_FILE: fileOf(Buffer.from("\ufeffsmtp://jo:pw@127.0.0.1\r\n", "utf16le")),
    BACKUP__POSTPROOF_RESEND_WEBHOOK_SECRET_FILE: fileOf(WHSEC),
    BLOG__POSTPROOF_WEBHOOK_URL: "https://blog.example/hooks",
    BLOG__POSTPROOF_WEBHOOK_SECRET_FILE: fileOf(`${WHSEC}\n`),
  });
  expect(settings).toMatchObject({
    POSTPROOF_SECRET: ["k".repeat(32)],
    POSTPROOF_RESEND_WEBHOOK_SECRET: [WHSEC],
    routes: [{ SMTP_PASSWORD: "päss #1" }, { SMTP_URL: { password: "pw" }, SMTP_PASSWORD: undefined }],
  });
  expect(settings.apps.get("blog").POSTPROOF_WEBHOOK_SECRET).toEqual([WHSEC]);
});

test("a command that needs only the database reads no other file", () => {
  const given = { DATABASE_URL_FILE: fileOf("postgres://db/shop\n"), SMTP_PASSWORD_FILE: "not-mounted" };
  expect(readDatabaseUrl(given)).toBe("postgres://db/shop");
});

test.each([
  [
    "both",
    () => ({ BACKUP__SMTP_URL_FILE: "x" }),
    /^BACKUP__SMTP_URL and BACKUP__SMTP_URL_FILE are both given/,
  ],
  [
    "no file",
    () => ({ SMTP_URL: "", SMTP_URL_FILE: "hunter2" }),
    /^SMTP_URL_FILE names a file that cannot be read \(ENOENT\)$/,
  ],
  ["an empty file", () => ({ SMTP_PASSWORD_FILE: fileOf("\n") }), /^SMTP_PASSWORD_FILE: .* is empty$/],
  ["raw bytes", () => ({ SMTP_PASSWORD_FILE: fileOf(Buffer.from([0x80, 0xff])) }), /is not UTF-8 text$/],
  ["a huge file", () => ({ SMTP_PASSWORD_FILE: fileOf("a".repeat(70_000)) }), /larger than 64 KB$/],
  [
    "a wrong secret",
    () => ({ POSTPROOF_SECRET: "", POSTPROOF_SECRET_FILE: fileOf("short") }),
    /^POSTPROOF_SECRET_FILE is wrong/,
  ],
])("%s is one line that names the variable", (_, given, fault) => {
  expect(faultsOf(given())).toEqual([expect.stringMatching(fault)]);
});

test.each([
  ["Acme (Europe) <v@acme.test>", "Acme (Europe)"],
  ["Acme: Accounts <v@acme.test>", "Acme: Accounts"],
  ["Acme, Inc.<v@acme.test>", "Acme, Inc."],
  ['The "Oak" Shop; Leeds <v@acme.test>', 'The "Oak" Shop; Leeds'],
  ['"Acme: \\"EU\\" (1)" <v@acme.test>', 'Acme: "EU" (1)'],
  ["v@acme.test <v@acme.test>", "v@acme.test"],
  ["<v@acme.test>", ""],
  ["v@acme.test", ""],
])("the sender %s keeps its name", (MAIL_FROM, name) => {
  expect(offlineSettings({ MAIL_FROM }).defaultApp.MAIL_FROM).toMatchObject({ name, address: "v@acme.test" });
});

const hook = (url, secret = WHSEC) => ({ POSTPROOF_WEBHOOK_URL: url, POSTPROOF_WEBHOOK_SECRET: secret });

test.each([
  [{ MAIL_FROM: "a@acme.test, Bo <b@acme.test>" }, "MAIL_FROM is wrong"],
  [{ MAIL_FROM: "Al <a@acme.test>, Bo <b@acme.test>" }, "MAIL_FROM is wrong"],
  [hook("https://a.test/hook,https://b.test/hook"), "POSTPROOF_WEBHOOK_URL is wrong: give one"],
  [hook("https://a.test/hook https://b.test/hook"), "POSTPROOF_WEBHOOK_URL is wrong: give one"],
  [hook("https://a.test", WHSEC.slice(0, -1)), "POSTPROOF_WEBHOOK_SECRET is wrong"],
  [hook("https://a.test", `${WHSEC}=`), "POSTPROOF_WEBHOOK_SECRET is wrong"],
  [
    { POSTPROOF_RETENTON_DAYS: "3" },
    "POSTPROOF_RETENTON_DAYS is no setting: did you mean POSTPROOF_RETENTION_DAYS?",
  ],
  [{ POSTPROF_RETENTION_DAYS: "3" }, "did you mean POSTPROOF_RETENTION_DAYS?"],
  [{ postproof_app_name: "Oak" }, "did you mean POSTPROOF_APP_NAME?"],
  [{ POSTPROOF_SMTP_PASSWORD: "x" }, "did you mean SMTP_PASSWORD?"],
  [{ POSTPROOF_PORT: "3000" }, "did you mean PORT?"],
  [{ POSTPROOF_RETENTION: "3" }, "did you mean POSTPROOF_RETENTION_DAYS?"],
  [{ POSTPROOF_FROBNICATE: "1" }, "is no setting: remove it"],
  [{ SHOP__MAIL_FROM: "v@shop.test" }, "no app is called shop: add it to POSTPROOF_APPS"],
  [{ BOLG__PUBLIC_URL: "https://blog.test" }, "did you mean BLOG__PUBLIC_URL?"],
  [{ SPARE__SMTP_URL: "smtp://127.0.0.1" }, "no route is called spare: add it to POSTPROOF_ROUTES"],
  [
    { BLOG__SMTP_URL: "smtp://127.0.0.1" },
    "no route is called blog: write it plain, or behind a name in POSTPROOF_ROUTES",
  ],
  [{ BLOG__POSTPROOF_SECRET: "x" }, "the whole installation's: write POSTPROOF_SECRET"],
  [{ BLOG__DATABASE_URL: "postgres://db" }, "the whole installation's: write DATABASE_URL"],
  [{ DEFAULT__POSTPROOF_APP_NAME: "Oak" }, "write POSTPROOF_APP_NAME"],
  [{ BLOG_POSTPROOF_APP_NAME: "Oak" }, "did you mean BLOG__POSTPROOF_APP_NAME?"],
  [{ BACKUP__SMTP_PASSWROD: "x" }, "did you mean BACKUP__SMTP_PASSWORD?"],
  [{ BACKUP__SMTP_PORT: "2525" }, "a relay is given by BACKUP__SMTP_URL"],
  [{ SMTP_USER: "acme" }, "SMTP_PASSWORD is missing"],
  [{ POSTPROOF_APPS: "blog;shop" }, "POSTPROOF_APPS is wrong"],
])("%j stops the start with one line", (given, fault) => {
  expect(faultsOf(given)).toEqual([expect.stringContaining(fault)]);
});

test("the variables of our tools, of Kubernetes and of a host app pass", () => {
  const names = `POSTPROOF_URL POSTPROOF_API_KEY POSTPROOF_CONTROL_URL POSTPROOF_TEST_STACK MAILPIT_URL
    BLOG__POSTPROOF_API_KEY BLOG_POSTPROOF_API_KEY SHOP__POSTPROOF_WEBHOOK_SECRET POSTGRES_PASSWORD PGPASSWORD
    POSTPROOF_SERVICE_HOST POSTPROOF_SERVICE_PORT POSTPROOF_WEB_SERVICE_PORT_HTTP POSTPROOF_PORT_80_TCP
    POSTPROOF_PORT_80_TCP_ADDR FOO__BAR DB__HOST APP__DATABASE_URL EMAIL__SMTP_USER BLOG__THEME BLOG__POST HOST_FILE
    POSTPROOF_TEST_SMTP_URL POSTPROOF_TEST_DATABASE_URL __CF_USER_TEXT_ENCODING SMTP_PASS`.split(/\s+/);
  const links = { POSTPROOF_PORT: "tcp://10.0.0.7:80", POSTPROOF_WORKER_PORT: "tcp://10.0.0.8:3000" };
  expect(faultsOf({ ...Object.fromEntries(names.map((name) => [name, "1"])), ...links })).toEqual([]);
});

test.each([
  [{ SMTP_URL: "", SMTP_HOST: "relay.acme.test", SMTP_PORT: "587" }, "SMTP_URL", "SMTP_HOST, SMTP_PORT"],
  [{ SMTP_USER: "acme", SMTP_PASS: "hunter2" }, "SMTP_PASSWORD", "SMTP_PASS"],
])("another mailer's names in %j are given as the cause of what is missing", (given, missing, unread) => {
  expect(faultsOf(given)).toEqual([
    expect.stringMatching(`^${missing} is missing`),
    expect.stringContaining(`Postproof does not read ${unread}. `),
  ]);
});

test("beside a whole route, another mailer's names are a warning", () => {
  const own = { SMTP_USER: "acme", SMTP_PASSWORD_FILE: fileOf("hunter2"), SMTP_SERVICE_HOST: "10.0.0.7" };
  expect(offlineSettings(own).unreadSmtp).toBeUndefined();
  expect(offlineSettings({ ...own, SMTP_PORT: "2525", smtp_host: "relay.acme.test" }).unreadSmtp).toContain(
    "does not read SMTP_PORT, smtp_host. ",
  );
});

test("a # that would cut a setting short in .env is refused, and comments are not", () => {
  const read = (text) => readSettingsFile(fileOf(text));
  expect(() => read("SMTP_PASSWORD=hunter#2\r\nBLOG__POSTPROOF_ACCENT_COLOR=#0f766e\r\n")).toThrow(
    /a # cuts off the value of SMTP_PASSWORD and BLOG__POSTPROOF_ACCENT_COLOR\. Put the value in quotes/,
  );
  expect(
    read(`## Mail\n#SMTP_URL=a#b\nSMTP_PASSWORD='a#b' # mine\nSMTP_USER=acme # see #7\nSHOP_THEME=a#b`),
  ).toEqual({ SMTP_PASSWORD: "a#b", SMTP_USER: "acme", SHOP_THEME: "a" });
  expect(read(`PORT=3000 # web\nHOST=::\t#all\nSMTP_USER="a b"#mine\nSMTP_URL= # later`)).toEqual({
    PORT: "3000",
    HOST: "::",
    SMTP_USER: "a b",
    SMTP_URL: "",
  });
});

test("a letter lost from any of our names is noticed", () => {
  const ours = Object.keys(settingsSchema.shape).filter((name) => name.startsWith("POSTPROOF_"));
  const noticed = fc.property(fc.constantFrom(...ours), fc.nat(), (name, place) => {
    const typed = [...name].toSpliced(place % name.length, 1).join("");
    fc.pre(!ours.includes(typed));
    expect(faultsOf({ [typed]: "1" })).toEqual([
      expect.stringMatching(`^${typed} is no setting: did you mean `),
    ]);
  });
  fc.assert(noticed, { seed: 14, numRuns: 150 });
});
