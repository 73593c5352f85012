import { readFileSync, statSync } from "node:fs";
import { parse as parseDotenv } from "dotenv";
import proxyaddr from "proxy-addr";
import { z } from "zod";
import { DEFAULT_APP } from "../base/caller.ts";
import { isLoopback } from "../base/loopback.ts";
import { OperatorError } from "../base/operator-error.ts";
import { REPORT_SETTING_OF, reportSettings } from "../providers/settings.ts";
import { type App, appNames, appOf, appSettings, completeApps, readApp } from "./apps.ts";
import { decodeText } from "./decode-text.ts";
import { type Environment, type Given, givenIn, isGiven, variablesOf } from "./given.ts";
import { appsByHost } from "./hosts.ts";
import { limits } from "./limits.ts";
import { readBehind } from "./prefixes.ts";
import { readProxies } from "./proxies.ts";
import { type Route, readRoute, routeSettings } from "./routes.ts";
import { readSettingPath } from "./setting-file.ts";
import { flag, parsed, splitList, urlWithProtocol, webUrl, wholeNumber } from "./setting-types.ts";
import { findSlips, noticeOfUnreadSmtp } from "./slips.ts";

export type { Environment };

const MIN_SECRET_LENGTH = 32;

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
  POSTPROOF_APPS: appNames,

  OTEL_EXPORTER_OTLP_ENDPOINT: webUrl.optional(),
  OTEL_EXPORTER_OTLP_HEADERS: z.string().optional(),
  OTEL_SERVICE_NAME: z.string().default("postproof"),
  OTEL_TRACES_SAMPLER_ARG: parsed("a share from 0 to 1, such as 0.1", (text) =>
    Number(text) >= 0 && Number(text) <= 1 ? Number(text) : undefined,
  ).default(1),

  ...reportSettings,

  POSTPROOF_REQUIRE_SECOND_FACTOR: flag.default(false),
  POSTPROOF_OIDC_ISSUER: parsed("an https URL, such as https://accounts.google.com", (text) => {
    const url = urlWithProtocol(text, "https:", "http:");
    const isSafe = url?.protocol === "https:" || isLoopback(url?.hostname ?? "");
    return isSafe ? text.replace(/(\/\.well-known\/openid-configuration)?\/*$/, "") : undefined;
  }).optional(),
  POSTPROOF_OIDC_CLIENT_ID: z.string().optional(),
  POSTPROOF_OIDC_CLIENT_SECRET: z.string().optional(),

  POSTPROOF_LIMIT_SIGN_IN: limits("10/15m"),
  POSTPROOF_LIMIT_SIGN_IN_TOTAL: limits("100/1h"),
});

/** Every setting, under the name that operators write. `docs/settings.md` describes each. */
export const settingsSchema = installationSchema.extend({ ...appSettings, ...routeSettings });

const VARIABLES = new Set(Object.keys(settingsSchema.shape).flatMap(variablesOf));

/** Whether a variable is one of ours, by itself or behind the prefix of a route or an app. */
export const isSetting = (name: string) => VARIABLES.has(name.replace(/^\w+__/, ""));

export type Settings = ReturnType<typeof readSettings>;

type IsUsed = (name: string, value: string) => boolean;

/** Refuses a file in which a setting that `isUsed` would lose part of its value. */
export function readSettingsFile(file: string, isUsed: IsUsed = () => true): Environment {
  const text = decodeText(readSettingPath("Settings", file, (path) => readFileSync(path)));
  const values = parseDotenv(text);
  // Unlike a shell, dotenv takes a # inside a word for a comment, and so would cut a password or a colour short.
  const uncut = parseDotenv(text.replace(/(?<=\S)#/g, "_"));
  const cut = Object.entries(values)
    .filter(([name, value]) => isSetting(name) && !(name in process.env) && isUsed(name, value))
    .flatMap(([name, value]) => (uncut[name]?.startsWith(`${value}_`) ? name : []));
  if (cut.length === 0) return values;
  throw new OperatorError(
    `In ${file}, a # cuts off the value of ${cut.join(" and ")}. Put the value in quotes, or a space before a comment.`,
  );
}

export const readDotEnv = (isUsed?: IsUsed): Environment =>
  statSync(".env", { throwIfNoEntry: false })?.isFile() ? readSettingsFile(".env", isUsed) : {};

/** The process's environment over `.env` in the working folder. */
export const readEnvironment = (): Environment => ({ ...readDotEnv(), ...process.env });

/** Checks the settings that `schema` names; one error lists all that are missing or wrong, and `moreFaults`. */
export function checkSettings<Shape extends Record<string, z.ZodType>>(
  { shape }: { shape: Shape },
  environment: Environment,
  moreFaults: string[] = [],
) {
  const { data, faults } = readBehind("", shape, givenIn(environment));
  if (data && moreFaults.length === 0) return data;
  // A setting whose file cannot be read is not also called missing.
  const bySetting = Map.groupBy(
    [...faults, ...moreFaults],
    (fault) => /^\w+?(?=(_FILE)?\b)/.exec(fault)?.[0],
  );
  const lines = [...bySetting.values()].map(([first]) => first);
  throw new OperatorError(`These settings need fixing, in the environment or .env:\n  ${lines.join("\n  ")}`);
}

const slipsIn = (given: Given, apps: string[], routes: string[]) =>
  findSlips(given, Object.keys(settingsSchema.shape), [
    { kind: "app", listedIn: "POSTPROOF_APPS", names: apps, settings: Object.keys(appSettings) },
    {
      kind: "route",
      listedIn: "POSTPROOF_ROUTES",
      names: routes,
      settings: Object.keys({ ...routeSettings, ...reportSettings }),
    },
  ]);

export function readSettings(environment: Environment = readEnvironment()) {
  const given = givenIn(environment);
  const listed = appNames.safeParse(given.POSTPROOF_APPS).data;
  const names = listed ?? [DEFAULT_APP];
  const readApps = names.map((name) => readApp(name, given));
  const usedRoutes = [...new Set(readApps.flatMap(({ values }) => values.POSTPROOF_ROUTES ?? []))];
  const shared = usedRoutes.filter((name) => name !== DEFAULT_APP && names.includes(name));
  const read = usedRoutes.filter((name) => !shared.includes(name)).map((name) => readRoute(name, given));
  const faults = [
    ...shared.map((name) => `POSTPROOF_APPS is wrong: ${name} is the name of a route too, so rename one`),
    ...[...readApps, ...read].flatMap((part) => part.faults),
  ];
  if (isGiven("POSTPROOF_OIDC_ISSUER", given) !== isGiven("POSTPROOF_OIDC_CLIENT_ID", given)) {
    faults.push("POSTPROOF_OIDC_ISSUER and POSTPROOF_OIDC_CLIENT_ID go together: give both or neither");
  }
  // While a list of names is wrong, all that is behind those names would look like a slip.
  if (listed && !faults.some((fault) => /^\w*POSTPROOF_(APPS|ROUTES) /.test(fault))) {
    faults.push(...slipsIn(given, names, usedRoutes));
  }
  const unreadSmtp = noticeOfUnreadSmtp(given, isSetting);
  if (unreadSmtp && faults.some((fault) => fault.startsWith("SMTP_"))) faults.push(unreadSmtp);
  const { POSTPROOF_APPS: _names, ...settings } = checkSettings(installationSchema, given, faults);
  for (const name of Object.values(REPORT_SETTING_OF)) {
    const all = [
      settings[name] ?? [],
      ...read.map(({ reportSecrets }) => reportSecrets?.[name] ?? []),
    ].flat();
    if (all.length > 0) Object.assign(settings, { [name]: all });
  }
  const routes = read.map(({ route }) => route) as [Route, ...Route[]];
  const apps: ReadonlyMap<string, App> = completeApps(readApps, routes);
  return {
    ...settings,
    proxies: readProxies(given),
    /** A warning for the log and the doctor. */
    unreadSmtp,
    /** Those of all apps. */
    routes,
    apps,
    /** The console lives at its PUBLIC_URL. */
    defaultApp: appOf({ apps }, DEFAULT_APP),
    hosts: appsByHost(apps.values()),
  };
}

/** For commands that only touch the database, so that a migration job needs no other secret. */
export function readDatabaseUrl(environment: Environment = readEnvironment()): string {
  return checkSettings(settingsSchema.pick({ DATABASE_URL: true }), environment).DATABASE_URL;
}

/** For commands that need no other setting of the apps. */
export function readAppNames(environment: Environment = readEnvironment()): string[] {
  return checkSettings(settingsSchema.pick({ POSTPROOF_APPS: true }), environment).POSTPROOF_APPS;
}
