import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from "../../contract/password-lengths.ts";

type Rewording = { message: string; code?: string; logged?: string };

const BAD_LENGTH = { message: `A password has ${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH} characters.` };

/** Our words for Better Auth's codes. The console starts afresh on `signed_out` and `step_expired`. */
const REWORDINGS: Record<string, Rewording> = {
  INVALID_EMAIL: { message: "That is not an email address." },
  INVALID_EMAIL_OR_PASSWORD: { message: "The email or the password is wrong.", logged: "wrong password" },
  INVALID_PASSWORD: { message: "That is not your current password." },
  PASSWORD_TOO_SHORT: BAD_LENGTH,
  PASSWORD_TOO_LONG: BAD_LENGTH,
  INVALID_CODE: {
    message: "That code is wrong. Enter the one that your app shows now.",
    logged: "wrong code",
  },
  CODE_USED: { message: "That code has been used. Wait for your app's next one.", logged: "used code" },
  INVALID_BACKUP_CODE: {
    message: "That is neither six digits from your app nor an unused backup code.",
    logged: "wrong backup code",
  },
  INVALID_TWO_FACTOR_COOKIE: { code: "step_expired", message: "That step has expired. Sign in again." },
  TOO_MANY_ATTEMPTS_REQUEST_NEW_CODE: {
    code: "step_expired",
    message: "Too many wrong codes. Sign in again.",
  },
  TOTP_ALREADY_ENABLED: { message: "Your second factor is on already. Reload the page." },
  TOTP_NOT_ENABLED: { message: "Your second factor is not set up. Reload the page." },
  TWO_FACTOR_NOT_ENABLED: { message: "Your second factor is off. Reload the page." },
  UNAUTHORIZED: { code: "signed_out", message: "Your session has ended. Sign in again." },
};

/** A refusal as Better Auth would give it. */
export const refusedAs = (code: string) => Response.json({ code }, { status: 401 });

/** Gives the answer for the person, and, for a wrong guess, the words for the audit log. */
export async function reword(refused: Response) {
  const given = await refused.json().catch(() => null);
  const { logged, ...ours } = REWORDINGS[given?.code] ?? {};
  const { status, headers } = refused;
  return { logged, response: Response.json({ ...given, ...ours }, { status, headers }) };
}
