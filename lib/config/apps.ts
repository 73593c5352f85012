import { z } from "zod";
import { DEFAULT_APP } from "../base/caller.ts";
import { findTag, TAGS } from "../i18n/tags.ts";
import { accentColor, logoFile, supportContact } from "./brand.ts";
import { type Given, isGiven } from "./given.ts";
import { limits } from "./limits.ts";
import { mailbox } from "./mailbox.ts";
import { NAME, NAME_RULE, prefixOf, readBehind } from "./prefixes.ts";
import { firstWebOrigin, redirectOrigins } from "./redirect-origins.ts";
import { type Route, routeNames } from "./routes.ts";
import { signingSecrets } from "./secret-types.ts";
import {
  endpointUrl,
  flag,
  listOf,
  oneOf,
  parsed,
  parseOrigin,
  splitList,
  webUrl,
  wholeNumber,
} from "./setting-types.ts";

const MAX_APPS = 200;

/** Gives every app's name, `default` first. */
export const appNames = parsed(
  `a comma list of up to ${MAX_APPS} different names, each ${NAME_RULE}, such as blog,shop`,
  (text) => {
    const names = splitList(text.toLowerCase());
    const isSound = names.every((name) => NAME.test(name)) && new Set(names).size === names.length;
    return isSound && names.length <= MAX_APPS ? [...new Set([DEFAULT_APP, ...names])] : undefined;
  },
).prefault(DEFAULT_APP);

const files = listOf("a file's path", (path) => path);

/** What no app inherits, so that none speaks under another's name or to another's server. */
export const ownSettings = {
  MAIL_FROM: mailbox,
  POSTPROOF_APP_NAME: z.string().optional(),
  POSTPROOF_APP_URL: webUrl.optional(),
  POSTPROOF_PUBLIC_REQUESTS: flag.default(false),
  POSTPROOF_REDIRECT_ORIGINS: redirectOrigins,

  POSTPROOF_LOGO_FILE: logoFile.optional(),
  POSTPROOF_ACCENT_COLOR: accentColor.default("#4f46e5"),
  POSTPROOF_SUPPORT_CONTACT: supportContact.optional(),
  POSTPROOF_REPLY_TO: mailbox.optional(),
  POSTPROOF_MAIL_TEMPLATES: z.string().optional(),
  POSTPROOF_WORDING: z.string().optional(),

  POSTPROOF_WEBHOOK_URL: endpointUrl.optional(),
  POSTPROOF_WEBHOOK_SECRET: signingSecrets,
  POSTPROOF_WEBHOOK_TIMEOUT_SECONDS: wholeNumber(1, 60).default(15),
};

/** What an app takes from `default`, unless it is given its own. */
export const inheritedSettings = {
  PUBLIC_URL: parsed("an origin with no path, such as https://verify.acme.example", parseOrigin),
  POSTPROOF_ROUTES: routeNames,
  POSTPROOF_DEFAULT_LOCALE: parsed(`one of ${TAGS.join(", ")}`, findTag).default("en"),
  POSTPROOF_RESEND_POLICY: oneOf("keep", "supersede").default("keep"),
  POSTPROOF_RETENTION_DAYS: wholeNumber(1, 36_500).default(30),

  POSTPROOF_ALLOWED_DOMAINS_FILE: files,
  POSTPROOF_DENIED_DOMAINS_FILE: files,
  POSTPROOF_SUPPRESS_DEAD_DAYS: wholeNumber(0, 3650).default(7),
  POSTPROOF_SUPPRESS_COMPLAINT_DAYS: wholeNumber(0, 3650).default(90),

  POSTPROOF_LIMIT_MAIL_PER_ADDRESS: limits("5/15m,20/24h"),
  POSTPROOF_LIMIT_MAIL_PER_INBOX: limits("20/15m,50/24h"),
  POSTPROOF_LIMIT_RESEND: limits("3/5m"),
  POSTPROOF_LIMIT_CODE_PER_ADDRESS: limits("5/15m,20/24h"),
  POSTPROOF_LIMIT_REQUEST_PER_IP: limits("100/10m"),
  POSTPROOF_LIMIT_CONFIRM_PER_IP: limits("300/10m"),
  POSTPROOF_LIMIT_PUBLIC_MAIL: limits("1000/1h"),
};

/** What each app has for itself, under the names that the app `default` reads. */
export const appSettings = { ...ownSettings, ...inheritedSettings };

type AppValues = z.output<z.ZodObject<typeof appSettings>>;

/** One product: its name, its routes in order of preference, and its settings under their plain names. */
export type App = AppValues & {
  name: string;
  /** The settings that the operator gave for this very app. */
  written: readonly string[];
  routes: [Route, ...Route[]];
  POSTPROOF_APP_NAME: string;
  POSTPROOF_APP_URL: string;
};

/** An app's setting as the operator writes it, such as BLOG__MAIL_FROM. */
export const appSettingOf = (app: { name: string }, setting: keyof typeof appSettings) =>
  prefixOf(app.name) + setting;

/** `values` lacks what the app inherits, and is whole only where there are no faults. */
export function readApp(name: string, given: Given) {
  const prefix = prefixOf(name);
  const overridden = Object.entries(inheritedSettings).filter(
    ([setting]) => name === DEFAULT_APP || isGiven(prefix + setting, given),
  );
  const { own, values, faults } = readBehind(
    prefix,
    { ...ownSettings, ...Object.fromEntries(overridden) },
    given,
  );
  if (own.POSTPROOF_WEBHOOK_URL && !own.POSTPROOF_WEBHOOK_SECRET) {
    faults.push(`${prefix}POSTPROOF_WEBHOOK_SECRET is missing: ${prefix}POSTPROOF_WEBHOOK_URL needs it`);
  }
  const written = Object.keys(own).filter((setting) => own[setting] !== undefined);
  return { name, values: values as Partial<AppValues>, written, faults };
}

/** Apps that were read without a fault, `default` first. What they inherit, they share. */
export function completeApps(read: ReturnType<typeof readApp>[], routes: Route[]): Map<string, App> {
  const inherited = read[0]?.values;
  return new Map(
    read.map(({ name, values: own, written }) => {
      const values = { ...inherited, ...own } as AppValues;
      const app: App = {
        ...values,
        name,
        written,
        routes: values.POSTPROOF_ROUTES.map((wanted) =>
          routes.find((route) => route.name === wanted),
        ) as App["routes"],
        POSTPROOF_APP_NAME: values.POSTPROOF_APP_NAME ?? (values.MAIL_FROM.name || values.MAIL_FROM.domain),
        POSTPROOF_APP_URL:
          values.POSTPROOF_APP_URL ?? firstWebOrigin(values.POSTPROOF_REDIRECT_ORIGINS) ?? "/",
      };
      return [name, app];
    }),
  );
}

type HasApps = { apps: ReadonlyMap<string, App> };

/** For a caller's app, or that of a row which was found among the known apps. Other rows may name one that is unknown. */
export function appOf({ apps }: HasApps, name: string): App {
  const app = apps.get(name);
  if (!app) throw new Error(`POSTPROOF_APPS does not list the app ${name}`);
  return app;
}

/** The app whose sender and host stand for a route where no mail says whose it is: in a greeting, or a check. */
export const firstAppOf = (settings: HasApps, route: { name: string }): App =>
  settings.apps.values().find((app) => app.POSTPROOF_ROUTES.includes(route.name)) ??
  appOf(settings, DEFAULT_APP);
