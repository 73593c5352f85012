import { isLoopback } from "../../lib/base/loopback.ts";
import { scrub } from "../../lib/base/redact.ts";
import {
  type ApiRoute,
  isSmtpRoute,
  type Route,
  type SmtpRoute,
  settingOf,
} from "../../lib/config/routes.ts";
import type { Settings } from "../../lib/config/settings.ts";
import { DEFAULT_ROUTE, ROUTE_REASONS } from "../../lib/contract/route-reasons.ts";
import type { RouteState } from "../../lib/deliveries/routes/read.ts";
import { openApiTransport } from "../../lib/providers/http/transport.ts";
import type { Outcome } from "../../lib/providers/outcome.ts";
import { serverOf } from "../../lib/providers/server-of.ts";
import { openSmtpTransport } from "../../lib/providers/smtp/transport.ts";
import { isRefusalOfUs } from "../../lib/providers/transport.ts";
import { type Finding, fault, ok, warning } from "./finding.ts";
import { explainRefusal } from "./refusals.ts";

// Workers probe a resting route more often than this while they have mail for it.
const RECENT_MS = 60_000;

/** How findings name a route: by its server, and by its name too where the settings give it one. */
export function titleOf(route: Route, { routes }: Settings): string {
  const server = serverOf(route);
  return routes.length === 1 && route.name === DEFAULT_ROUTE ? server : `Route ${route.name} (${server})`;
}

/** The fault that a try shows, where its ending is about the route. */
export function faultOfRoute(route: Route, title: string, outcome: Outcome): Finding | undefined {
  const reason = ROUTE_REASONS.find((known) => outcome.kind !== "sent" && known === outcome.reason);
  if (!reason) return undefined;
  const [what, fix] = explainRefusal(route, reason);
  return fault(`${title} ${what} (${scrub(outcome.detail ?? "")}).`, fix);
}

async function checkRelay(route: SmtpRoute, settings: Settings, title: string): Promise<Finding[]> {
  const transport = openSmtpTransport(route, settings);
  const { outcome, session } = await transport.inspect().finally(transport.close);
  const refusal = isRefusalOfUs(outcome) && faultOfRoute(route, title, outcome);
  if (refusal) return [refusal];
  // A lasting refusal of the recipient alone is no finding: a sender's address need not have a mailbox.
  if (outcome.kind === "retry" && outcome.reason !== "lease_lost" && outcome.reason !== "refusal_unclear") {
    return [
      warning(
        `${title} takes no mail just now (${scrub(outcome.detail ?? "")}).`,
        "Try again, with --send ADDRESS.",
      ),
    ];
  }

  const steps = [
    session?.isSecure ? "speaks TLS" : "answers",
    (route.SMTP_USER ?? route.SMTP_URL.user) && "accepts our sign-in",
    "takes our sender",
  ];
  const findings = [ok(`${title} ${new Intl.ListFormat("en-GB").format(steps.filter(Boolean))}.`)];
  if (outcome.kind === "retry" && outcome.reason === "refusal_unclear") {
    findings.push(
      warning(
        `It refuses a mail to MAIL_FROM, and does not say whose fault that is (${scrub(outcome.detail ?? "")}).`,
        "Try a real mailbox with --send ADDRESS.",
      ),
    );
  }
  if (!session?.isSecure && !isLoopback(route.SMTP_URL.host)) {
    findings.push(
      warning(
        "Links and codes travel to the relay in clear text.",
        "Use a relay that offers STARTTLS, or smtps://.",
      ),
    );
  }
  if (!session?.extensions.has("SMTPUTF8")) {
    findings.push(
      warning(
        "It takes no mail to an address such as zoë@….",
        "Have a route that offers SMTPUTF8, if your users have such addresses.",
      ),
    );
  }
  return findings;
}

async function checkApi(route: ApiRoute, settings: Settings, title: string): Promise<Finding[]> {
  const transport = openApiTransport(route, settings);
  const outcome = await transport.check().finally(transport.close);
  const shown =
    route.POSTPROOF_MAIL_PROVIDER === "generic"
      ? "takes a connection"
      : "answers, and does not refuse our key";
  return [(outcome && faultOfRoute(route, title, outcome)) ?? ok(`${title} ${shown}.`)];
}

/** Settings that work, and are probably not what was meant. */
function* judgeSettings(route: Route) {
  if (!isSmtpRoute(route)) return;
  if (route.POSTPROOF_MAIL_API_KEY) {
    const [url, apiKey] = [settingOf(route, "SMTP_URL"), settingOf(route, "POSTPROOF_MAIL_API_KEY")];
    yield warning(
      `Mail leaves by ${url}, and ${apiKey} is not used.`,
      `To send by the API, leave ${url} empty.`,
    );
  }
  if (route.SMTP_PASSWORD && !(route.SMTP_USER ?? route.SMTP_URL.user)) {
    yield warning(
      `${settingOf(route, "SMTP_PASSWORD")} is not used, since no user is given.`,
      `Set ${settingOf(route, "SMTP_USER")}, or check its spelling.`,
    );
  }
  if (route.POSTPROOF_MAIL_PROVIDER === "ses" && route.POSTPROOF_DKIM_KEY_FILE) {
    yield warning(
      "With a DKIM signature of ours, links cannot ask SES not to track them.",
      "Keep click tracking off at SES, send by its API, or let SES sign.",
    );
  }
}

/** Tries a route as far as that can be done without sending a mail. */
export async function checkRoute(route: Route, settings: Settings): Promise<Finding[]> {
  const title = titleOf(route, settings);
  const found = await (isSmtpRoute(route)
    ? checkRelay(route, settings, title)
    : checkApi(route as ApiRoute, settings, title));
  return [...found, ...judgeSettings(route)];
}

/** What the workers have met, which a check cannot see: many refusals come only after the message. */
export function judgeRest(
  route: Route,
  title: string,
  rest: NonNullable<RouteState["rest"]>,
  tookTestMail: boolean,
): Finding {
  const [what, fix] = explainRefusal(route, rest.reason);
  const text = `${title} rests since ${rest.since.toISOString()}. The workers find that it ${what} (${rest.detail ?? "no detail"}).`;
  if (tookTestMail)
    return warning(
      text,
      "Their next mail will try it again. If it goes on resting, restart them with these settings.",
    );
  const isRecent = rest.probeAt.getTime() > Date.now() - RECENT_MS;
  return isRecent
    ? fault(text, fix)
    : warning(text, `No mail has tried it lately: try it with --send ADDRESS. ${fix}`);
}
