import { z } from "zod";
import { parsed, secureUrl, urlWithProtocol } from "../../config/setting-types.ts";
import type { MailProvider } from "../../contract/states.ts";

const RELAYS: [MailProvider, RegExp][] = [
  ["ses", /^email-smtp(-fips)?\.[\w-]+\.amazonaws\.com\.?$/],
  ["postmark", /\.postmarkapp\.com\.?$/],
  ["sendgrid", /\.sendgrid\.net\.?$/],
  ["mailgun", /\.mailgun\.org\.?$/],
  ["resend", /\.resend\.com\.?$/],
];

/** So that its link tracking is turned off, even where the settings name no provider. */
export const providerOfRelay = (host = "") => RELAYS.find(([, hosts]) => hosts.test(host))?.[0];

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

export const smtpSettings = {
  SMTP_URL: parsed(
    "smtp://host:587 or smtps://host:465, with no query; a password with special characters goes in SMTP_PASSWORD",
    parseSmtpUrl,
  ).optional(),
  SMTP_USER: z.string().optional(),
  SMTP_PASSWORD: z.string().optional(),
  POSTPROOF_SMTP_EHLO_NAME: parsed(
    "a host name such as verify.acme.example, or an address in square brackets",
    (text) =>
      z.hostname().safeParse(text).success || /^\[(IPv6:)?[\da-f.:]+\]$/i.test(text) ? text : undefined,
  ).optional(),
  POSTPROOF_SMTP_OAUTH_TOKEN_URL: secureUrl.optional(),
  POSTPROOF_SMTP_OAUTH_CLIENT_ID: z.string().optional(),
  POSTPROOF_SMTP_OAUTH_CLIENT_SECRET: z.string().optional(),
  POSTPROOF_SMTP_OAUTH_REFRESH_TOKEN: z.string().optional(),
  POSTPROOF_SMTP_OAUTH_SCOPE: z.string().optional(),
};
