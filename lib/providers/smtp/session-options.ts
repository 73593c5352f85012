import { isIP } from "node:net";
import { isLoopback } from "../../base/loopback.ts";
import { type App, firstAppOf } from "../../config/apps.ts";
import type { SmtpRoute } from "../../config/routes.ts";
import type { Settings } from "../../config/settings.ts";
import { readAuthority } from "../authority.ts";
import { openOAuth } from "./oauth.ts";
import type { SessionOptions } from "./session.ts";

// Under the name XOAUTH2, nodemailer would want a token source of its own, which knows neither proxy nor deadline.
const OAUTH = "OAUTH";

/** Relays refuse a greeting that is no full domain name, and a container's host name has no dot. */
function ehloName({ PUBLIC_URL, MAIL_FROM }: App): string {
  const host = new URL(PUBLIC_URL).hostname.replace(/\.$/, "");
  return host.includes(".") && !isIP(host) ? host : MAIL_FROM.domain;
}

/** How a route's sessions connect and sign in. `close` ends what the sign-in keeps open. */
export function openSessionOptions(route: SmtpRoute, settings: Settings): SessionOptions & { close(): void } {
  const { host, port, secure } = route.SMTP_URL;
  const user = route.SMTP_USER ?? route.SMTP_URL.user;
  const secureContext = readAuthority(route);
  const oauth = openOAuth(route, user, { proxies: settings.proxies, secureContext });
  const timeout = route.POSTPROOF_SMTP_TIMEOUT_SECONDS * 1000;
  const credentials = oauth ? { method: OAUTH } : { pass: route.SMTP_PASSWORD ?? route.SMTP_URL.password };
  return {
    smtp: {
      host,
      port,
      secure,
      name: route.POSTPROOF_SMTP_EHLO_NAME ?? ehloName(firstAppOf(settings, route)),
      // Without this, nodemailer would send the password in clear text to a relay that offers no STARTTLS.
      requireTLS: Boolean(user) && !isLoopback(host),
      // No public certificate names a loopback address, and nobody can listen in on one.
      tls: { secureContext, rejectUnauthorized: Boolean(secureContext) || !isLoopback(host) },
      connectionTimeout: timeout,
      greetingTimeout: timeout,
      customAuth: oauth && { [OAUTH]: oauth.signIn },
    },
    auth: user ? { user, ...credentials } : undefined,
    close: () => oauth?.close(),
  };
}
