import { expect, test } from "vitest";
import { offlineSettings } from "../../test/support/offline-settings.ts";

const secret = (letter) => `whsec_${letter.repeat(44)}`;
const withBackup = (settings) =>
  offlineSettings({
    POSTPROOF_ROUTES: "default,backup",
    ...Object.fromEntries(Object.entries(settings).map(([name, value]) => [`BACKUP__${name}`, value])),
  });

test("routes keep their order, and inherit nothing", () => {
  const settings = offlineSettings({
    POSTPROOF_ROUTES: " Backup , default, api,",
    SMTP_PASSWORD: "hunter2",
    POSTPROOF_MAILS_PER_SECOND: "14",
    BACKUP__SMTP_URL: "smtps://relay.acme.test",
    API__POSTPROOF_MAIL_PROVIDER: "Resend",
    API__POSTPROOF_MAIL_API_KEY: " re_123 ",
  });
  const absent = { SMTP_PASSWORD: undefined, POSTPROOF_MAILS_PER_SECOND: undefined };
  expect(settings.routes).toMatchObject([
    { name: "backup", SMTP_URL: { port: 465 }, POSTPROOF_SMTP_CONNECTIONS: 10, ...absent },
    { name: "default", SMTP_PASSWORD: "hunter2", POSTPROOF_MAILS_PER_SECOND: 14 },
    { name: "api", POSTPROOF_MAIL_API_KEY: "re_123", POSTPROOF_SMTP_CONNECTIONS: 64, ...absent },
  ]);
  expect(settings).not.toHaveProperty("SMTP_URL");
});

test("report secrets behind a route's prefix join the installation's", () => {
  const settings = offlineSettings({
    POSTPROOF_ROUTES: "default,backup",
    BACKUP__SMTP_URL: "smtp://relay.acme.test",
    POSTPROOF_RESEND_WEBHOOK_SECRET: secret("a"),
    BACKUP__POSTPROOF_RESEND_WEBHOOK_SECRET: secret("b"),
    BACKUP__POSTPROOF_GENERIC_WEBHOOK_SECRET: secret("c"),
  });
  expect(settings.POSTPROOF_RESEND_WEBHOOK_SECRET).toEqual([secret("a"), secret("b")]);
  expect(settings.POSTPROOF_GENERIC_WEBHOOK_SECRET).toEqual([secret("c")]);
  expect(settings.POSTPROOF_SES_TOPIC_ARN).toBeUndefined();
});

const resend = { POSTPROOF_MAIL_PROVIDER: "resend", POSTPROOF_MAIL_API_KEY: "hunter2" };
const oauth = {
  SMTP_URL: "smtp://relay.acme.test",
  SMTP_USER: "verify@acme.test",
  POSTPROOF_SMTP_OAUTH_TOKEN_URL: "https://login.acme.test/token",
  POSTPROOF_SMTP_OAUTH_CLIENT_ID: "postproof",
  POSTPROOF_SMTP_OAUTH_CLIENT_SECRET: "hunter2",
};

test.each([
  [{}, "SMTP_URL is missing"],
  [{ SMTP_URL: "relay.acme.test" }, "SMTP_URL is wrong"],
  [{ POSTPROOF_MAIL_PROVIDER: "resend" }, "POSTPROOF_MAIL_API_KEY is missing"],
  [{ ...resend, POSTPROOF_MAIL_API_KEY: "Bearer hunter2" }, "POSTPROOF_MAIL_API_KEY is wrong"],
  [{ ...resend, POSTPROOF_MAIL_PROVIDER: "ses" }, "POSTPROOF_MAIL_API_KEY is wrong: give an access key"],
  [
    { ...resend, POSTPROOF_MAIL_API_URL: "http://api.acme.test" },
    "POSTPROOF_MAIL_API_URL is wrong: give an https",
  ],
  [{ ...resend, POSTPROOF_MAIL_API_URL: "api.acme.test" }, "POSTPROOF_MAIL_API_URL is wrong"],
  [
    { ...resend, POSTPROOF_MAIL_API_URL: "https://api.acme.test/v3" },
    "POSTPROOF_MAIL_API_URL is wrong: give an origin",
  ],
  [
    { POSTPROOF_MAIL_PROVIDER: "generic", POSTPROOF_MAIL_API_KEY: secret("a") },
    "POSTPROOF_MAIL_API_URL is missing",
  ],
  [{ ...resend, POSTPROOF_DKIM_KEY_FILE: "key.pem" }, "POSTPROOF_DKIM_KEY_FILE cannot be used"],
  [{ ...resend, POSTPROOF_RESEND_WEBHOOK_SECRET: "hunter2" }, "POSTPROOF_RESEND_WEBHOOK_SECRET is wrong"],
  [{ ...oauth, SMTP_USER: "" }, "SMTP_USER is missing"],
  [{ ...oauth, POSTPROOF_SMTP_OAUTH_TOKEN_URL: "" }, "POSTPROOF_SMTP_OAUTH_TOKEN_URL is missing"],
  [{ ...oauth, POSTPROOF_SMTP_EHLO_NAME: "my host" }, "POSTPROOF_SMTP_EHLO_NAME is wrong"],
])("%o is one line that names the prefixed setting", (settings, fault) => {
  expect(() => withBackup(settings)).toThrow(
    new RegExp(`^[^\\n]+\\n  BACKUP__${fault}(?![^\\n]*hunter2)[^\\n]*$`),
  );
});

test.each(["default,default", "my-backup", "a__b", ",", "a,b,c,d,e,f,g,h,i"])(
  "the routes %s are refused",
  (names) => {
    expect(() => offlineSettings({ POSTPROOF_ROUTES: names })).toThrow(/POSTPROOF_ROUTES is wrong/);
  },
);

test.each([
  ["SMTP.SendGrid.net", "sendgrid"],
  ["smtp.eu.mailgun.org", "mailgun"],
  ["smtp-broadcasts.postmarkapp.com", "postmark"],
  ["email-smtp.eu-west-1.amazonaws.com", "ses"],
  ["smtp.resend.com.", "resend"],
  ["ec2-1.compute.amazonaws.com", undefined],
  ["smtp.sendgrid.net.acme.test", undefined],
])("the relay %s has the provider %s, unless one is named", (host, provider) => {
  const providerOf = (more) =>
    withBackup({ SMTP_URL: `smtp://${host}`, ...more }).routes[1].POSTPROOF_MAIL_PROVIDER;
  expect(providerOf({})).toBe(provider);
  expect(providerOf({ POSTPROOF_MAIL_PROVIDER: "generic" })).toBe("generic");
});
