import { z } from "zod";
import { DEFAULT_ROUTE } from "../contract/route-reasons.ts";
import { MAIL_PROVIDERS, type MailProvider } from "../contract/states.ts";
import { providerRouteSettings, reportSettings } from "../providers/settings.ts";
import { providerOfRelay, smtpSettings } from "../providers/smtp/settings.ts";
import { NAME, NAME_RULE, prefixOf, readBehind } from "./prefixes.ts";
import { faultsOfRoute } from "./route-rules.ts";
import { dnsName, oneOf, parsed, secureUrl, splitList, wholeNumber } from "./setting-types.ts";

const MAX_ROUTES = 8;

// Relays count connections, and allow few. An API counts calls, and 64 of 200 ms each are 320 mails a second.
const DEFAULT_CONNECTIONS = { smtp: 10, https: 64 };

export const routeNames = parsed(
  `a comma list of up to ${MAX_ROUTES} different names, each ${NAME_RULE}, such as default,backup`,
  (text) => {
    const [first, ...more] = splitList(text.toLowerCase());
    if (!first) return undefined;
    const names: [string, ...string[]] = [first, ...more];
    const isSound = names.every((name) => NAME.test(name)) && new Set(names).size === names.length;
    return isSound && names.length <= MAX_ROUTES ? names : undefined;
  },
).prefault(DEFAULT_ROUTE);

/** What each route has for itself, under the names that the route `default` reads. */
export const routeSettings = {
  ...smtpSettings,
  POSTPROOF_MAIL_PROVIDER: oneOf(...MAIL_PROVIDERS).optional(),
  POSTPROOF_MAIL_API_KEY: parsed(
    "the provider's API key, with no spaces",
    (text) => /^[!-~]+$/.exec(text)?.[0],
  ).optional(),
  POSTPROOF_MAIL_API_URL: secureUrl.optional(),
  POSTPROOF_MAIL_CA_FILE: z.string().optional(),
  POSTPROOF_SMTP_CONNECTIONS: wholeNumber(1, 500).optional(),
  POSTPROOF_SMTP_TIMEOUT_SECONDS: wholeNumber(1, 600).default(30),
  POSTPROOF_MAILS_PER_SECOND: wholeNumber(1, 100_000).optional(),
  ...providerRouteSettings,
  POSTPROOF_DKIM_KEY_FILE: z.string().optional(),
  POSTPROOF_DKIM_SELECTOR: dnsName("the name before ._domainkey in DNS, such as mail2027").optional(),
  POSTPROOF_DKIM_DOMAIN: dnsName("a domain such as acme.example").optional(),
};

/** A route's setting as the operator writes it, such as BACKUP__SMTP_URL. */
export const settingOf = (route: { name: string }, setting: keyof typeof routeSettings) =>
  prefixOf(route.name) + setting;

/** `reportSecrets` are those behind the route's prefix. Reports come to one path per provider, whatever their route. */
export function readRoute(name: string, given: Record<string, string>) {
  const prefix = prefixOf(name);
  const { own, data, faults } = readBehind(prefix, routeSettings, given);
  const reports = prefix ? readBehind(prefix, reportSettings, given) : undefined;
  faults.push(...faultsOfRoute(own).map((fault) => prefix + fault), ...(reports?.faults ?? []));
  const route = data && {
    name,
    ...data,
    POSTPROOF_MAIL_PROVIDER: data.POSTPROOF_MAIL_PROVIDER ?? providerOfRelay(data.SMTP_URL?.host),
    POSTPROOF_SMTP_CONNECTIONS:
      data.POSTPROOF_SMTP_CONNECTIONS ?? DEFAULT_CONNECTIONS[data.SMTP_URL ? "smtp" : "https"],
  };
  return { route, reportSecrets: reports?.data, faults };
}

/** One way out for mail: its name, and its settings under their plain names. */
export type Route = NonNullable<ReturnType<typeof readRoute>["route"]>;
export type SmtpRoute = Route & { SMTP_URL: NonNullable<Route["SMTP_URL"]> };
export type ApiRoute = Route & { POSTPROOF_MAIL_PROVIDER: MailProvider };

export const isSmtpRoute = (route: Route): route is SmtpRoute => route.SMTP_URL !== undefined;
