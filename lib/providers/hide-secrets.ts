import type { Route } from "../config/routes.ts";
import type { Outcome } from "./outcome.ts";
import { parseAccessKey } from "./ses/settings.ts";

// A shorter one would match ordinary words.
const MIN_SECRET_LENGTH = 4;

export const withoutSecrets = (text: string, secrets: (string | undefined)[]) =>
  secrets.reduce<string>(
    (rest, secret = "") => (secret.length < MIN_SECRET_LENGTH ? rest : rest.replaceAll(secret, "***")),
    text,
  );

// A relay that knows no AUTH may quote the command, where the password or token stands in base64.
const SIGN_IN_COMMAND = /\b(AUTH (?:PLAIN|XOAUTH2) )[\w+/=]{12,}/gi;

/** A refusal may quote what we signed in with. */
export function createSecretHider(route: Route) {
  const apiKey = route.POSTPROOF_MAIL_API_KEY;
  const secrets = [
    apiKey,
    ...Object.values(parseAccessKey(apiKey ?? "") ?? {}),
    ...[route.SMTP_PASSWORD, route.SMTP_URL?.password].flatMap((password = "") => [
      password,
      Buffer.from(password).toString("base64"),
    ]),
  ];
  return (outcome: Outcome): Outcome =>
    outcome.detail
      ? { ...outcome, detail: withoutSecrets(outcome.detail.replace(SIGN_IN_COMMAND, "$1***"), secrets) }
      : outcome;
}
