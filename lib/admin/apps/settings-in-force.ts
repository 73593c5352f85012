import { DEFAULT_APP } from "../../base/caller.ts";
import { type App, appSettingOf, appSettings, inheritedSettings } from "../../config/apps.ts";
import { formatLimits } from "../../config/limits.ts";

type Setting = keyof typeof appSettings;
type Budget = Extract<Setting, `POSTPROOF_LIMIT_${string}`>;
type Describers = { [Name in Exclude<Setting, Budget>]: (value: NonNullable<App[Name]>) => string };

const list = (items: readonly string[]) => items.join(", ");
const mailbox = ({ name, address }: App["MAIL_FROM"]) => (name ? `${name} <${address}>` : address);

/** Its password, path and query can each hold a secret. */
function originOf(url: string) {
  const { origin, href } = new URL(url);
  return href === `${origin}/` ? origin : `${origin}/…`;
}

/** The console shows a setting only through its entry here, so no secret slips out. The compiler demands one for each. */
const DESCRIBE: Describers = {
  MAIL_FROM: mailbox,
  POSTPROOF_APP_NAME: String,
  POSTPROOF_APP_URL: (url) => url.replace(/(?<=\/\/)[^/]*@|[?#].*/g, ""),
  POSTPROOF_PUBLIC_REQUESTS: String,
  POSTPROOF_REDIRECT_ORIGINS: list,
  POSTPROOF_LOGO_FILE: ({ path }) => path,
  POSTPROOF_ACCENT_COLOR: String,
  POSTPROOF_SUPPORT_CONTACT: String,
  POSTPROOF_REPLY_TO: mailbox,
  POSTPROOF_MAIL_TEMPLATES: String,
  POSTPROOF_WORDING: String,
  POSTPROOF_DEFAULT_LOCALE: String,
  POSTPROOF_WEBHOOK_URL: originOf,
  POSTPROOF_WEBHOOK_SECRET: ({ length }) =>
    length === 1 ? "set, and hidden" : `${length} are set, and hidden`,
  POSTPROOF_WEBHOOK_TIMEOUT_SECONDS: String,
  PUBLIC_URL: String,
  POSTPROOF_ROUTES: list,
  POSTPROOF_RESEND_POLICY: String,
  POSTPROOF_RETENTION_DAYS: String,
  POSTPROOF_ALLOWED_DOMAINS_FILE: list,
  POSTPROOF_DENIED_DOMAINS_FILE: list,
  POSTPROOF_SUPPRESS_DEAD_DAYS: String,
  POSTPROOF_SUPPRESS_COMPLAINT_DAYS: String,
};

const isBudget = (setting: Setting): setting is Budget => setting.startsWith("POSTPROOF_LIMIT_");

function describe(app: App, setting: Setting): string {
  if (isBudget(setting)) return formatLimits(app[setting]);
  const value = app[setting];
  return value === undefined ? "" : (DESCRIBE[setting] as (value: unknown) => string)(value);
}

/** Each of an app's settings under the name that would change it, with its value and where that comes from. */
export const settingsInForce = (app: App, defaultApp: App) =>
  (Object.keys(appSettings) as Setting[]).map((setting) => {
    const isInherited =
      app.name !== DEFAULT_APP && setting in inheritedSettings && defaultApp.written.includes(setting);
    return {
      name: appSettingOf(app, setting),
      value: describe(app, setting),
      source: app.written.includes(setting) ? "given" : isInherited ? "inherited" : "built in",
    };
  });
