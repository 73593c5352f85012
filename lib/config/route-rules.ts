import { parseAccessKey } from "../providers/ses/settings.ts";
import { isSigningSecret, SIGNING_SECRET } from "./secret-types.ts";
import { parseOrigin, urlWithProtocol } from "./setting-types.ts";

/** A route's settings as they were typed, under their plain names. */
type Given = Record<string, string | undefined>;

const TAKES_MIME = ["ses", "mailgun"];

function* faultsOfSignIn(given: Given) {
  const url = URL.parse(given.SMTP_URL ?? "");
  const hasUser = given.SMTP_USER || url?.username;
  if (!Object.keys(given).some((name) => name.startsWith("POSTPROOF_SMTP_OAUTH_") && given[name])) {
    if (hasUser && !given.SMTP_PASSWORD && !url?.password) {
      yield "SMTP_PASSWORD is missing: a user cannot sign in to the relay without it";
    }
    return;
  }
  for (const name of ["POSTPROOF_SMTP_OAUTH_TOKEN_URL", "POSTPROOF_SMTP_OAUTH_CLIENT_ID"]) {
    if (!given[name]) yield `${name} is missing: OAuth needs it`;
  }
  if (!given.POSTPROOF_SMTP_OAUTH_REFRESH_TOKEN && !given.POSTPROOF_SMTP_OAUTH_CLIENT_SECRET) {
    yield "POSTPROOF_SMTP_OAUTH_CLIENT_SECRET is missing: OAuth needs it, or a refresh token";
  }
  if (!hasUser) yield "SMTP_USER is missing: OAuth needs the address of the mailbox that sends";
}

function* faultsOfApi(provider: string, given: Given) {
  const { POSTPROOF_MAIL_API_KEY: apiKey, POSTPROOF_MAIL_API_URL: url } = given;
  if (!apiKey && provider !== "ses") {
    yield "POSTPROOF_MAIL_API_KEY is missing: a provider needs it, unless the route has an SMTP URL";
  }
  if (apiKey && provider === "ses" && !parseAccessKey(apiKey)) {
    yield "POSTPROOF_MAIL_API_KEY is wrong: give an access key as ID:SECRET, or nothing for the machine's role";
  }
  if (provider === "generic") {
    if (apiKey && !isSigningSecret(apiKey)) yield `POSTPROOF_MAIL_API_KEY is wrong: give ${SIGNING_SECRET}`;
    if (!url) yield "POSTPROOF_MAIL_API_URL is missing: give the URL to which each mail is posted";
  } else if (url && urlWithProtocol(url, "http:", "https:") && !parseOrigin(url)) {
    yield "POSTPROOF_MAIL_API_URL is wrong: give an origin with no path, such as https://api.eu.mailgun.net";
  }
  const dkim = Object.keys(given).find((name) => name.startsWith("POSTPROOF_DKIM_") && given[name]);
  if (dkim && !TAKES_MIME.includes(provider)) {
    yield `${dkim} cannot be used: this provider's API builds the message itself, so set DKIM up at the provider`;
  }
}

/** What is wrong with a route's settings taken together. Each fault begins with a setting's plain name. */
export function faultsOfRoute(given: Given): string[] {
  if (given.SMTP_URL) return [...faultsOfSignIn(given)];
  const provider = given.POSTPROOF_MAIL_PROVIDER?.toLowerCase();
  if (provider) return [...faultsOfApi(provider, given)];
  return [
    "SMTP_URL is missing: give smtp://host:587 or smtps://host:465, or else a provider and its API key",
  ];
}
