import { readFileSync, statSync } from "node:fs";
import { parse as parseDotenv } from "dotenv";
import addressparser from "nodemailer/lib/addressparser";
import proxyaddr from "proxy-addr";
import { z } from "zod";
import { parseAddress } from "../base/address.ts";
import { OperatorError } from "../base/operator-error.ts";
import { REPORT_SETTING_OF } from "../providers/settings.ts";
import { accentColor, logoFile, supportContact } from "./brand.ts";
import { decodeText } from "./decode-text.ts";
import { integrationSettings, webhookHasSecret } from "./integrations.ts";
import { parseLimits } from "./limits.ts";
import { readProxies } from "./proxies.ts";
import { type Route, readRoute, routeNames, routeSettings } from "./routes.ts";
import { readSettingPath } from "./setting-file.ts";
import {
  flag,
  oneOf,
  parsed,
  parseOrigin,
  splitList,
  urlWithProtocol,
  webUrl,
  wholeNumber,
} from "./setting-types.ts";

export type Environment = Record<string, string | undefined>;

const MIN_SECRET_LENGTH = 32;

const limits = (fallback: string) =>
  parsed("a comma list of COUNT/DURATION, such as 5/15m,20/24h", parseLimits).prefault(fallback);

const mailbox = parsed("one address, such as Acme <verify@acme.example>", (text) => {
  const [only, ...more] = addressparser(text, { flatten: true });
  const address = parseAddress(only?.address ?? "");
  if (!only || more.length > 0 || "fault" in address) return undefined;
  return { name: only.name, address: address.email, domain: address.domain };
});

export const TRUSTS_NOBODY = () => false;

function parseTrustedProxies(text: string): ((address: string, hop: number) => boolean) | undefined {
  if (text.toLowerCase() === "none") return TRUSTS_NOBODY;
  if (/^\d{1,2}$/.test(text)) return (_address, hop) => hop < Number(text);
  try {
    return proxyaddr.compile(splitList(text.toLowerCase()));
  } catch {
    return undefined;
  }
}

const installationSchema = z.object({
  DATABASE_URL: parsed(
    "a URL such as postgres://user:password@host/database; percent-encode special characters in the password",
    (text) =>
      // The driver also takes a URL without a host, for a socket.
      /^postgres(ql)?:\/\//i.test(text) && URL.canParse(text.replace("@/", "@host/")) ? text : undefined,
  ),
  MAIL_FROM: mailbox,
  PUBLIC_URL: parsed("an origin with no path, such as https://verify.acme.example", parseOrigin),
  POSTPROOF_SECRET: parsed(`${MIN_SECRET_LENGTH} or more characters; a comma list rotates`, (text) => {
    const [newest, ...older] = splitList(text);
    if (!newest) return undefined;
    const secrets: [string, ...string[]] = [newest, ...older];
    return secrets.every((secret) => secret.length >= MIN_SECRET_LENGTH) ? secrets : undefined;
  }),
  POSTPROOF_TRUSTED_PROXIES: parsed(
    "none, a comma list of networks such as 10.0.0.0/8, or a number of hops",
    parseTrustedProxies,
  ),
  PORT: wholeNumber(0, 65_535).default(3000),
  HOST: z.string().default("127.0.0.1"),
  POSTPROOF_WORKER_PORT: wholeNumber(0, 65_535).optional(),
  POSTPROOF_APP_NAME: z.string().optional(),
  POSTPROOF_APP_URL: webUrl.optional(),
  POSTPROOF_PUBLIC_REQUESTS: flag.default(false),
  POSTPROOF_REDIRECT_ORIGINS: parsed("a comma list of origins, such as https://app.acme.example", (text) => {
    const origins = splitList(text).map(parseOrigin);
    return origins.every((origin) => origin !== undefined) ? origins : undefined;
  }).default([]),
  POSTPROOF_RESEND_POLICY: oneOf("keep", "supersede").default("keep"),
  // No less than the day for which an expired verification can be resent.
  POSTPROOF_RETENTION_DAYS: wholeNumber(1, 36_500).default(30),

  OTEL_EXPORTER_OTLP_ENDPOINT: webUrl.optional(),
  OTEL_EXPORTER_OTLP_HEADERS: z.string().optional(),
  OTEL_SERVICE_NAME: z.string().default("postproof"),
  OTEL_TRACES_SAMPLER_ARG: parsed("a share from 0 to 1, such as 0.1", (text) =>
    Number(text) >= 0 && Number(text) <= 1 ? Number(text) : undefined,
  ).default(1),

  POSTPROOF_ROUTES: routeNames,
  ...integrationSettings,

  POSTPROOF_LOGO_FILE: logoFile.optional(),
  POSTPROOF_ACCENT_COLOR: accentColor.default("#4f46e5"),
  POSTPROOF_SUPPORT_CONTACT: supportContact.optional(),
  POSTPROOF_REPLY_TO: mailbox.optional(),
  POSTPROOF_MAIL_TEMPLATES: z.string().optional(),

  POSTPROOF_OIDC_ISSUER: parsed("an https URL, such as https://accounts.google.com", (text) => {
    const url = urlWithProtocol(text, "https:", "http:");
    const isSafe = url?.protocol === "https:" || ["localhost", "127.0.0.1"].includes(url?.hostname ?? "");
    return isSafe ? text.replace(/(\/\.well-known\/openid-configuration)?\/*$/, "") : undefined;
  }).optional(),
  POSTPROOF_OIDC_CLIENT_ID: z.string().optional(),
  POSTPROOF_OIDC_CLIENT_SECRET: z.string().optional(),

  POSTPROOF_LIMIT_MAIL_PER_ADDRESS: limits("5/15m,20/24h"),
  POSTPROOF_LIMIT_RESEND: limits("3/5m"),
  POSTPROOF_LIMIT_CODE_PER_ADDRESS: limits("5/15m,20/24h"),
  POSTPROOF_LIMIT_REQUEST_PER_IP: limits("100/10m"),
  POSTPROOF_LIMIT_CONFIRM_PER_IP: limits("300/10m"),
  POSTPROOF_LIMIT_PUBLIC_MAIL: limits("1000/1h"),
  POSTPROOF_LIMIT_SIGN_IN: limits("10/15m"),
  POSTPROOF_LIMIT_SIGN_IN_TOTAL: limits("100/1h"),
});

/** Every setting, under the name that operators write. `docs/settings.md` describes each. */
export const settingsSchema = installationSchema.extend(routeSettings);

/** Whether a variable is one of ours, by itself or behind a route's prefix. */
export const isSetting = (name: string) => Object.hasOwn(settingsSchema.shape, name.replace(/^\w+__/, ""));

const oidcIsWhole = z.refine<{ POSTPROOF_OIDC_ISSUER?: unknown; POSTPROOF_OIDC_CLIENT_ID?: unknown }>(
  (settings) => Boolean(settings.POSTPROOF_OIDC_ISSUER) === Boolean(settings.POSTPROOF_OIDC_CLIENT_ID),
  {
    path: ["POSTPROOF_OIDC_ISSUER"],
    error: "and POSTPROOF_OIDC_CLIENT_ID go together: give both or neither",
    when: () => true,
  },
);

export type Settings = ReturnType<typeof readSettings>;

export const readSettingsFile = (file: string): Environment =>
  parseDotenv(decodeText(readSettingPath("Settings", file, (path) => readFileSync(path))));

export const readDotEnv = (): Environment =>
  statSync(".env", { throwIfNoEntry: false })?.isFile() ? readSettingsFile(".env") : {};

/** The process's environment over `.env` in the working folder. */
export const readEnvironment = (): Environment => ({ ...readDotEnv(), ...process.env });

/** A variable that is empty counts as absent. */
const givenIn = (environment: Environment): Record<string, string> =>
  Object.fromEntries(
    Object.entries(environment).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : [])),
  );

/** Checks the settings that `schema` names; one error lists all that are missing or wrong, and `moreFaults`. */
export function checkSettings<Schema extends z.ZodType>(
  schema: Schema,
  environment: Environment,
  moreFaults: string[] = [],
) {
  const given = givenIn(environment);
  const result = schema.safeParse(given);
  const faults = result.error?.issues.map((issue) => `${issue.path.join(".")} ${issue.message}`) ?? [];
  faults.push(...moreFaults);
  for (const [name, value] of Object.entries(given)) {
    // Only our own settings count, since the file may be the host app's too.
    if (isSetting(name) && value.includes("\ufffd")) {
      faults.push(`${name} has a character that is not UTF-8: save .env as UTF-8`);
    }
  }
  if (result.success && faults.length === 0) return result.data;
  throw new OperatorError(
    `These settings need fixing, in the environment or .env:\n  ${faults.join("\n  ")}`,
  );
}

export function readSettings(environment: Environment = readEnvironment()) {
  const given = givenIn(environment);
  const read = routeNames.safeParse(given.POSTPROOF_ROUTES).data?.map((name) => readRoute(name, given)) ?? [];
  const { POSTPROOF_ROUTES: _names, ...settings } = checkSettings(
    installationSchema.check(webhookHasSecret, oidcIsWhole),
    given,
    read.flatMap(({ faults }) => faults),
  );
  for (const name of Object.values(REPORT_SETTING_OF)) {
    const all = [
      settings[name] ?? [],
      ...read.map(({ reportSecrets }) => reportSecrets?.[name] ?? []),
    ].flat();
    if (all.length > 0) Object.assign(settings, { [name]: all });
  }
  return {
    ...settings,
    proxies: readProxies(given),
    /** In order of preference. */
    routes: read.map(({ route }) => route) as [Route, ...Route[]],
    POSTPROOF_APP_NAME: settings.POSTPROOF_APP_NAME ?? (settings.MAIL_FROM.name || settings.MAIL_FROM.domain),
    POSTPROOF_APP_URL: settings.POSTPROOF_APP_URL ?? settings.POSTPROOF_REDIRECT_ORIGINS[0] ?? "/",
  };
}

/** For commands that only touch the database, so that a migration job needs no other secret. */
export function readDatabaseUrl(environment: Environment = readEnvironment()): string {
  return checkSettings(settingsSchema.pick({ DATABASE_URL: true }), environment).DATABASE_URL;
}
