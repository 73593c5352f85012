import { z } from "zod";
import { parsed, splitList, webUrl, wholeNumber } from "./setting-types.ts";

// The least that Standard Webhooks allows.
const MIN_SIGNING_KEY_BYTES = 24;

function isSigningSecret(secret: string): boolean {
  const encoded = secret.replace(/^whsec_/, "");
  return (
    z.base64().safeParse(encoded).success && Buffer.byteLength(encoded, "base64") >= MIN_SIGNING_KEY_BYTES
  );
}

/** A comma list, so that a secret can be rotated. */
const secrets = (expected: string, isSound: (secret: string) => boolean) =>
  parsed(`${expected}; a comma list rotates`, (text) => {
    const list = splitList(text);
    return list.length > 0 && list.every(isSound) ? list : undefined;
  }).optional();

const signingSecrets = secrets(
  `whsec_ and ${MIN_SIGNING_KEY_BYTES} or more bytes in base64, as from: echo whsec_$(openssl rand -base64 32)`,
  isSigningSecret,
);

/** What joins Postproof to the host app and to the mail provider. */
export const integrationSettings = {
  POSTPROOF_WEBHOOK_URL: webUrl.optional(),
  POSTPROOF_WEBHOOK_SECRET: signingSecrets,
  POSTPROOF_WEBHOOK_TIMEOUT_SECONDS: wholeNumber(1, 60).default(15),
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
