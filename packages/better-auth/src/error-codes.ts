const MESSAGES = {
  VERIFICATION_UNAVAILABLE: "We cannot check email addresses just now. Try again in a minute.",
  TOO_MANY_EMAILS: "We have sent you several emails already. Use one of those, or try again later.",
  INVALID_CODE: "That code does not work. Check it, or use the link in the email.",
  NOTHING_TO_VERIFY: "Sign in or sign up first.",
  VERIFIED_EMAIL_REQUIRED: "Confirm your email address first.",
  EMAIL_CHANGE_REFUSED: "That address cannot be used for this account, so your address is unchanged.",
  VERIFICATION_OUTDATED: "That link no longer applies to this account.",
  REVERIFICATION_REQUIRED: "Confirm by email that it is you.",
} as const;

export type ErrorCode = keyof typeof MESSAGES;

/** Each message is a sentence that a page can show. */
export const POSTPROOF_ERROR_CODES = Object.fromEntries(
  Object.entries(MESSAGES).map(([code, message]) => [code, { code, message }]),
) as { [Code in ErrorCode]: { code: Code; message: string } };
