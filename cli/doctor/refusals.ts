import { isSmtpRoute, type Route, settingOf } from "../../lib/config/routes.ts";
import type { RouteReason } from "../../lib/contract/route-reasons.ts";

type Explanation = [what: string, fix: string];

/** What each refusal says of a route, and how to mend it, in the names of that route's settings. */
export function explainRefusal(route: Route, reason: RouteReason): Explanation {
  const own = (setting: Parameters<typeof settingOf>[1]) => settingOf(route, setting);
  const isSmtp = isSmtpRoute(route);
  const authority = `For a private authority, set ${own("POSTPROOF_MAIL_CA_FILE")}.`;
  const smtpSignIn = route.POSTPROOF_SMTP_OAUTH_TOKEN_URL
    ? `Check ${own("SMTP_USER")} and the route's OAuth settings. A refresh token or a client secret may have expired.`
    : `Set ${own("SMTP_USER")} and ${own("SMTP_PASSWORD")} to the SMTP credentials that your provider gave you. Microsoft 365 may take only OAuth: see docs/providers.md.`;
  const status = "Check the provider's status page, and its log of our calls.";

  const explanations: Record<RouteReason, Explanation> = {
    relay_unreachable: [
      "does not answer",
      isSmtp
        ? `Check the host and port in ${own("SMTP_URL")}, and that no firewall blocks them. A port that starts with TLS needs smtps://. Where SMTP is blocked, send by the provider's API.`
        : `Check ${own("POSTPROOF_MAIL_API_URL")}, and that no firewall blocks it. Behind a proxy, set HTTPS_PROXY.`,
    ],
    relay_tls: [
      "cannot be reached over TLS",
      isSmtp
        ? `Use smtp:// for port 587 and smtps:// for port 465, with the host name on the relay's certificate. ${authority}`
        : `Use the host name on its certificate in ${own("POSTPROOF_MAIL_API_URL")}. ${authority}`,
    ],
    relay_greeting: [
      "refuses our greeting",
      `Set ${own("POSTPROOF_SMTP_EHLO_NAME")} to a full host name that DNS knows.`,
    ],
    relay_auth: [
      "refuses our sign-in",
      isSmtp
        ? smtpSignIn
        : `Set ${own("POSTPROOF_MAIL_API_KEY")} to a key that may send, from the same region as ${own("POSTPROOF_MAIL_API_URL")}.`,
    ],
    sender_refused: [
      "refuses our sender",
      route.POSTPROOF_MAIL_PROVIDER === "mailgun" && !isSmtp
        ? `Check MAIL_FROM, and name your sending domain in ${own("POSTPROOF_MAILGUN_DOMAIN")}.`
        : "Verify the address or domain of MAIL_FROM with your provider, or change MAIL_FROM.",
    ],
    relay_denied: [
      "does not let us relay",
      `Sign in with ${own("SMTP_USER")} and ${own("SMTP_PASSWORD")}, or have this machine's IP address allowed there.`,
    ],
    relay_quota: [
      "says that our quota is spent",
      "Raise the quota with your provider, or add a second route. Mail waits for up to 4 hours.",
    ],
    relay_rate: [
      "says that we send too fast",
      `Set ${own("POSTPROOF_MAILS_PER_SECOND")} to the rate that your provider allows, or have it raised.`,
    ],
    relay_account: [
      "does not let our account send",
      "Look at the account with your provider: it may be paused, unpaid, in a sandbox, or lack the permission.",
    ],
    relay_error: ["fails, or refuses the call", status],
    refusal_unclear: [
      "refuses mail without saying whether we or the recipient are the cause",
      "Read its reply, and ask your provider what it means.",
    ],
    connection_lost: ["hangs up", status],
    no_reply: ["takes the message and gives no clear answer", status],
  };
  return explanations[reason];
}
