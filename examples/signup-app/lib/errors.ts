import { POSTPROOF_ERROR_CODES } from "@postproof/better-auth/client";

/** As Better Auth's client gives it. `action` comes with `REVERIFICATION_REQUIRED`. */
export type Failure = { code?: string; status?: number; action?: string };

const SENTENCES: Record<string, string> = {
  ...Object.fromEntries(Object.values(POSTPROOF_ERROR_CODES).map(({ code, message }) => [code, message])),
  INVALID_EMAIL: "Enter an email address, such as jo@example.com.",
  VALIDATION_ERROR: "Enter an email address, such as jo@example.com.",
  INVALID_EMAIL_OR_PASSWORD: "That address and password do not match.",
  PASSWORD_TOO_SHORT: "Choose a password of at least 8 characters.",
  PASSWORD_TOO_LONG: "Choose a password of at most 128 characters.",
  SAME_EMAIL: "That is your address already.",
  UNAUTHORIZED: "You are signed out. Reload the page, and sign in again.",
};

export function sentenceFor({ code = "", status }: Failure) {
  if (Object.hasOwn(SENTENCES, code)) return SENTENCES[code];
  return status === 429 ? "That was too many tries. Wait a minute." : "Something went wrong. Try again.";
}
