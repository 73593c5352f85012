import { join } from "node:path";

export type AppOptions = {
  /** Where the app under test may send people after success, such as `http://localhost:4000`. */
  redirectOrigin?: string | string[];
  /** The app's webhook. `POSTPROOF_WEBHOOK_SECRET` is then set for the app too. */
  webhookUrl?: string;
  /** Any other of Postproof's settings, by its name in the environment. */
  settings?: Record<string, string>;
};

export type StackOptions = AppOptions & {
  /** Adds the route `backup`, which leads straight to the inbox, so that mail fails over during an outage. */
  backupRoute?: boolean;
  /** More apps, by name. Each gets variables of its own, such as `BLOG__POSTPROOF_API_KEY`. */
  apps?: Record<string, AppOptions>;
};

/** What a running stack tells the app and the tests. */
const STACK_VARIABLES = [
  "POSTPROOF_URL",
  "POSTPROOF_API_KEY",
  "POSTPROOF_WEBHOOK_SECRET",
  "POSTPROOF_CONTROL_URL",
  "POSTPROOF_TEST_SMTP_URL",
  "POSTPROOF_TEST_DATABASE_URL",
  "MAILPIT_URL",
] as const;
const APP_VARIABLES = ["POSTPROOF_API_KEY", "POSTPROOF_WEBHOOK_SECRET"] as const;
export type StackVariables = Record<(typeof STACK_VARIABLES)[number], string> &
  Record<`${string}__${(typeof APP_VARIABLES)[number]}`, string>;

export function prefixOf(app: string) {
  const name = app.trim().toUpperCase();
  return (name === "DEFAULT" ? "" : `${name}__`) as "" | `${string}__`;
}

export const readyLine = (variables: StackVariables) =>
  `ready ${Object.entries(variables)
    .map(([name, value]) => `${name}=${value} `)
    .join("")}\n`;

/** Has a named group for each variable that a stack with these options prints. */
export function readyPattern(options: StackOptions) {
  const apps = settingsOf(options).POSTPROOF_APPS?.match(/\b[a-z]\w*/gi) ?? [];
  const ofApps = apps.flatMap((app) => APP_VARIABLES.map((name) => prefixOf(app) + name));
  const groups = [...new Set([...STACK_VARIABLES, ...ofApps])].map(
    (name) => `(?=.* ${name}=(?<${name}>\\S*))`,
  );
  return new RegExp(`ready${groups.join("")}.*\n`);
}

/** A first start may have to fetch PostgreSQL, the inbox and Node.js. */
export const START_TIMEOUT_MS = 600_000;

// This file is two folders deep both as source and in the bundles.
export const COMMAND = join(import.meta.dirname, "../../bin/postproof.js");

function settingsOf({
  redirectOrigin,
  webhookUrl,
  settings,
  apps = {},
  backupRoute: _noSetting,
  ...others
}: StackOptions): Partial<Record<string, string>> {
  const ofApps = Object.entries(apps).flatMap(([app, options]) =>
    Object.entries(settingsOf(options)).map(([name, value]) => [prefixOf(app) + name, value]),
  );
  return {
    POSTPROOF_REDIRECT_ORIGINS: redirectOrigin?.toString(),
    POSTPROOF_WEBHOOK_URL: webhookUrl,
    POSTPROOF_APPS: Object.keys(apps).join() || undefined,
    ...Object.fromEntries(ofApps.filter(([, value]) => value !== undefined)),
    // Unknown options are passed on as settings, so that the stack refuses a misspelt one by its name.
    ...others,
    ...settings,
  };
}

export function stackEnvironment(options: StackOptions) {
  const given = { ...settingsOf(options), backupRoute: options.backupRoute };
  // NODE_OPTIONS would load the host app's loaders and agents into the stack.
  return { POSTPROOF_TEST_STACK: JSON.stringify(given), NODE_OPTIONS: "", FORCE_COLOR: "0" };
}
