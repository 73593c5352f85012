import { z } from "zod";
import { listOf } from "./setting-types.ts";

// The least that Standard Webhooks allows.
const MIN_SIGNING_KEY_BYTES = 24;
const MIN_PASSWORD_LENGTH = 16;

export const SIGNING_SECRET = `whsec_ and ${MIN_SIGNING_KEY_BYTES} or more bytes in base64 (echo whsec_$(openssl rand -base64 32))`;

export function isSigningSecret(secret: string): boolean {
  const encoded = secret.replace(/^whsec_/, "");
  return (
    z.base64().safeParse(encoded).success && Buffer.byteLength(encoded, "base64") >= MIN_SIGNING_KEY_BYTES
  );
}

export const signingSecrets = listOf(SIGNING_SECRET, (secret) => isSigningSecret(secret) && secret);

export const passwords = (expected: string) =>
  listOf(
    `${expected}, of ${MIN_PASSWORD_LENGTH} or more characters`,
    (text) => text.length >= MIN_PASSWORD_LENGTH && text,
  );
