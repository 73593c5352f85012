import { createPublicKey } from "node:crypto";
import { urlToHttpOptions } from "node:url";
import { z } from "zod";
import { parsed, splitList, webUrl, wholeNumber } from "./setting-types.ts";

// The least that Standard Webhooks allows.
const MIN_SIGNING_KEY_BYTES = 24;
const MIN_PASSWORD_LENGTH = 16;
const TOPIC_ARN = /^arn:aws(-cn|-us-gov)?:sns:[a-z]{2}(-[a-z]+)+-\d+:\d{12}:[\w-]{1,256}$/;

function isSigningSecret(secret: string): boolean {
  const encoded = secret.replace(/^whsec_/, "");
  return (
    z.base64().safeParse(encoded).success && Buffer.byteLength(encoded, "base64") >= MIN_SIGNING_KEY_BYTES
  );
}

/** A list lets a secret be rotated. */
const listOf = <Item>(expected: string, parse: (item: string) => Item | false | undefined) =>
  parsed(`${expected}, or a comma list of them`, (text) => {
    const items = splitList(text).map(parse);
    return items.length > 0 && items.every(Boolean) ? (items as Item[]) : undefined;
  }).optional();

/** As SendGrid shows it, or in PEM. */
function parsePublicKey(text: string) {
  try {
    const der = Buffer.from(text.replace(/-----[A-Z ]+-----|\\n/g, ""), "base64");
    const key = createPublicKey({ key: der, format: "der", type: "spki" });
    return key.asymmetricKeyType === "ec" && key;
  } catch {
    return undefined;
  }
}

const password = (expected: string) =>
  listOf(
    `${expected}, of ${MIN_PASSWORD_LENGTH} or more characters`,
    (text) => text.length >= MIN_PASSWORD_LENGTH && text,
  );

function hasReadablePassword(url: string): boolean {
  try {
    return Boolean(urlToHttpOptions(new URL(url)));
  } catch {
    return false;
  }
}

const files = listOf("a file's path", (path) => path);

const signingSecrets = listOf(
  `whsec_ and ${MIN_SIGNING_KEY_BYTES} or more bytes in base64 (echo whsec_$(openssl rand -base64 32))`,
  (secret) => isSigningSecret(secret) && secret,
);

/** What joins Postproof to the host app and to the mail provider. */
export const integrationSettings = {
  POSTPROOF_WEBHOOK_URL: webUrl
    .refine(hasReadablePassword, "is wrong: write a % in its password as %25")
    .optional(),
  POSTPROOF_WEBHOOK_SECRET: signingSecrets,
  POSTPROOF_WEBHOOK_TIMEOUT_SECONDS: wholeNumber(1, 60).default(15),

  POSTPROOF_SES_TOPIC_ARN: listOf(
    "a topic such as arn:aws:sns:eu-west-1:123456789012:mail-events",
    (arn) => TOPIC_ARN.test(arn) && arn,
  ),
  POSTPROOF_POSTMARK_WEBHOOK_SECRET: password("the password in the webhook's URL"),
  POSTPROOF_SENDGRID_WEBHOOK_KEY: listOf("the verification key of the signed Event Webhook", parsePublicKey),
  POSTPROOF_MAILGUN_WEBHOOK_SECRET: password("the HTTP webhook signing key"),
  POSTPROOF_RESEND_WEBHOOK_SECRET: signingSecrets,
  POSTPROOF_GENERIC_WEBHOOK_SECRET: signingSecrets,

  POSTPROOF_ALLOWED_DOMAINS_FILE: files,
  POSTPROOF_DENIED_DOMAINS_FILE: files,
  POSTPROOF_SUPPRESS_DEAD_DAYS: wholeNumber(0, 3650).default(7),
  POSTPROOF_SUPPRESS_COMPLAINT_DAYS: wholeNumber(0, 3650).default(90),
};

/** Runs even where other settings are wrong, so that one message lists them all. */
export const webhookHasSecret = z.refine<{
  POSTPROOF_WEBHOOK_URL?: unknown;
  POSTPROOF_WEBHOOK_SECRET?: unknown;
}>((settings) => !settings.POSTPROOF_WEBHOOK_URL || settings.POSTPROOF_WEBHOOK_SECRET !== undefined, {
  path: ["POSTPROOF_WEBHOOK_SECRET"],
  error: "is missing: POSTPROOF_WEBHOOK_URL needs it",
  when: () => true,
});
