import { expect, onTestFinished, test, vi } from "vitest";
import { settingsSchema } from "../../lib/config/settings.ts";
import { scratchFolder } from "../../test/support/files.ts";
import { localEnvironment } from "./environment.ts";

const asFile = (values) =>
  Object.entries(values)
    .map(([name, value]) => `${name}="${value}"\r\n`)
    .join("");

/** Enters a folder with these files, in an environment that has no setting but `ambient`. */
function enter(files, ambient = {}) {
  const before = process.cwd();
  process.chdir(scratchFolder(files));
  for (const name of Object.keys(settingsSchema.shape)) vi.stubEnv(name, ambient[name]);
  onTestFinished(() => {
    process.chdir(before);
    vi.unstubAllEnvs();
  });
}

const REAL = {
  DATABASE_URL: "postgres://db.acme.example/shop",
  PORT: "4000",
  PUBLIC_URL: "https://shop.acme.example",
  SMTP_URL: "smtp://relay.acme.example",
  SMTP_USER: "shop",
  SMTP_PASSWORD: "secret",
  MAILPIT_URL: "https://inbox.acme.example",
  OTEL_EXPORTER_OTLP_ENDPOINT: "https://traces.acme.example",
  POSTPROOF_WORKER_PORT: "4001",
  POSTPROOF_WEBHOOK_URL: "https://shop.acme.example/hooks",
  POSTPROOF_OIDC_ISSUER: "https://id.acme.example",
  POSTPROOF_OIDC_CLIENT_ID: "shop",
  POSTPROOF_ROUTES: "default,backup",
  POSTPROOF_MAIL_PROVIDER: "resend",
  POSTPROOF_MAIL_API_KEY: "re_1",
  POSTPROOF_MAIL_API_URL: "https://api.acme.example",
  BACKUP__POSTPROOF_MAIL_API_KEY: "re_2",
  BLOG__POSTPROOF_WEBHOOK_URL: "https://blog.acme.example/hooks",
  BACKUP__SMTP_URL: "smtp://backup.acme.example",
  BACKUP__POSTPROOF_SMTP_CONNECTIONS: "2",
};
const HARMLESS = {
  MAIL_FROM: "Shop <verify@acme.example>",
  POSTPROOF_APP_NAME: "Shop",
  POSTPROOF_APPS: "blog",
  BLOG__MAIL_FROM: "Blog <verify@acme.example>",
  POSTPROOF_REDIRECT_ORIGINS: "https://shop.acme.example",
  POSTPROOF_SMTP_TIMEOUT_SECONDS: "5",
  POSTPROOF_DKIM_KEY_FILE: "dkim.pem",
};

test("of .env, only what reaches nothing outside is taken, and our other settings are named", () => {
  enter({ ".env": `\uFEFF${asFile({ ...REAL, ...HARMLESS, SHOP_TOKEN: "x", OTEL_SERVICE_NAME: " " })}` });
  const { given, leftOut } = localEnvironment();
  expect(Object.entries(given).filter(([name]) => !(name in process.env))).toEqual(Object.entries(HARMLESS));
  expect(leftOut).toEqual(Object.keys(REAL));
});

test("a webhook on this machine is taken", () => {
  const POSTPROOF_WEBHOOK_URL = "http://LOCALHOST:4000/hooks";
  enter({ ".env": asFile({ POSTPROOF_WEBHOOK_URL }) });
  expect(localEnvironment()).toMatchObject({ given: { POSTPROOF_WEBHOOK_URL }, leftOut: [] });
});

test("a file that is named is taken whole, and the environment comes before it", () => {
  enter({ ".env": asFile(REAL), "own.env": "PORT=5000" }, { SMTP_USER: "mine" });
  expect(localEnvironment(".env")).toMatchObject({ given: { ...REAL, SMTP_USER: "mine" }, leftOut: [] });

  const { given, leftOut } = localEnvironment("own.env");
  expect([given.PORT, given.DATABASE_URL]).toEqual(["5000", undefined]);
  expect(leftOut).toEqual(Object.keys(REAL).filter((name) => !["PORT", "SMTP_USER"].includes(name)));
  expect(() => localEnvironment("missing.env")).toThrow("missing.env cannot be read (ENOENT)");
});

test("a # that cuts a value short is refused only in a line that is taken", () => {
  enter({
    ".env": "SMTP_PASSWORD=a#b\nPOSTPROOF_ACCENT_COLOR=#0f766e",
    "own.env": "POSTPROOF_ACCENT_COLOR=teal",
  });
  expect(() => localEnvironment()).toThrow("the value of POSTPROOF_ACCENT_COLOR.");
  expect(localEnvironment("own.env").leftOut).toEqual(["SMTP_PASSWORD"]);
  expect(() => localEnvironment(".env")).toThrow("SMTP_PASSWORD and POSTPROOF_ACCENT_COLOR");
});
