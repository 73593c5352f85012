import { z } from "zod";
import { DEFAULT_ROUTE } from "../contract/route-reasons.ts";
import { MAIL_PROVIDERS } from "../contract/states.ts";
import { dnsName, oneOf, parsed, splitList, urlWithProtocol, wholeNumber } from "./setting-types.ts";

const MAX_ROUTES = 8;
const ROUTE_NAME = /^(?=.{1,32}$)[a-z][a-z0-9]*(_[a-z0-9]+)*$/;

// Relays count connections, and allow few. An API counts calls, and 64 of 200 ms each are 320 mails a second.
const DEFAULT_CONNECTIONS = { smtp: 10, https: 64 };

function parseSmtpUrl(text: string) {
  const url = urlWithProtocol(text, "smtp:", "smtps:");
  if (!url?.hostname || url.search || url.hash || url.pathname.length > 1) return undefined;
  const secure = url.protocol === "smtps:" || url.port === "465";
  try {
    return {
      host: url.hostname.replace(/^\[|\]$/g, "").toLowerCase(),
      port: Number(url.port || (secure ? 465 : 587)),
      secure,
      user: decodeURIComponent(url.username),
      password: decodeURIComponent(url.password),
    };
  } catch {
    return undefined;
  }
}

export const routeNames = parsed(
  `a comma list of up to ${MAX_ROUTES} different names of letters, digits and single underscores, such as default,backup`,
  (text) => {
    const [first, ...more] = splitList(text.toLowerCase());
    if (!first) return undefined;
    const names: [string, ...string[]] = [first, ...more];
    const isSound = names.every((name) => ROUTE_NAME.test(name)) && new Set(names).size === names.length;
    return isSound && names.length <= MAX_ROUTES ? names : undefined;
  },
).prefault(DEFAULT_ROUTE);

/** What each route has for itself, under the names that the route `default` reads. */
export const routeSettings = {
  SMTP_URL: parsed(
    "smtp://host:587 or smtps://host:465, with no query; a password with special characters goes in SMTP_PASSWORD",
    parseSmtpUrl,
  ).optional(),
  SMTP_USER: z.string().optional(),
  SMTP_PASSWORD: z.string().optional(),
  POSTPROOF_MAIL_PROVIDER: oneOf(...MAIL_PROVIDERS).optional(),
  POSTPROOF_SMTP_CONNECTIONS: wholeNumber(1, 500).optional(),
  POSTPROOF_SMTP_TIMEOUT_SECONDS: wholeNumber(1, 600).default(30),
  POSTPROOF_MAILS_PER_SECOND: wholeNumber(1, 100_000).optional(),
  POSTPROOF_SES_CONFIGURATION_SET: parsed(
    "the set's name",
    (name) => /^[\w-]{1,64}$/.exec(name)?.[0],
  ).optional(),
  POSTPROOF_DKIM_KEY_FILE: z.string().optional(),
  POSTPROOF_DKIM_SELECTOR: dnsName("the name before ._domainkey in DNS, such as mail2027").optional(),
  POSTPROOF_DKIM_DOMAIN: dnsName("a domain such as acme.example").optional(),
};

const prefixOf = (route: string) => (route === DEFAULT_ROUTE ? "" : `${route.toUpperCase()}__`);

/** A route's setting as the operator writes it, such as BACKUP__SMTP_URL. */
export const settingOf = (route: { name: string }, setting: keyof typeof routeSettings) =>
  prefixOf(route.name) + setting;

/** Reads one route from the given settings. Its faults name the settings with the route's prefix. */
export function readRoute(name: string, given: Record<string, string>) {
  const prefix = prefixOf(name);
  const own = Object.fromEntries(
    Object.keys(routeSettings).map((setting) => [setting, given[prefix + setting]]),
  );
  const { data, error } = z.object(routeSettings).safeParse(own);
  const faults = error?.issues.map(({ path, message }) => `${prefix}${path.join(".")} ${message}`) ?? [];
  if (!own.SMTP_URL) faults.push(`${prefix}SMTP_URL is missing: give smtp://host:587 or smtps://host:465`);
  const route = data && {
    name,
    ...data,
    POSTPROOF_SMTP_CONNECTIONS:
      data.POSTPROOF_SMTP_CONNECTIONS ?? DEFAULT_CONNECTIONS[data.SMTP_URL ? "smtp" : "https"],
  };
  return { route, faults };
}

/** One way out for mail: its name, and its settings under their plain names. */
export type Route = NonNullable<ReturnType<typeof readRoute>["route"]>;
export type SmtpRoute = Route & { SMTP_URL: NonNullable<Route["SMTP_URL"]> };

export const isSmtpRoute = (route: Route): route is SmtpRoute => route.SMTP_URL !== undefined;
