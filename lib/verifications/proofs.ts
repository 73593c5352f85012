import { keyedDigest, sign } from "../base/keyed-digest.ts";
import { BETWEEN_DIGITS } from "../base/pasted-secrets.ts";

const TOKEN_LENGTH = 40;
const CODE_DIGITS = 6;

/** The link's token and the code of one attempt. Neither is stored: each try derives them again. */
export function deriveProofs(secret: string, seed: string) {
  const hex = sign(secret, `proofs:${seed}`);
  const number = Number.parseInt(hex.slice(TOKEN_LENGTH, TOKEN_LENGTH + 12), 16);
  return {
    token: hex.slice(0, TOKEN_LENGTH),
    code: String(number % 10 ** CODE_DIGITS).padStart(CODE_DIGITS, "0"),
  };
}

export const tokenDigest = (secret: string, token: string) => keyedDigest(secret, `token:${token}`);

/** Bound to the verification, so that equal codes do not show as equal digests in a dump. */
export const codeDigest = (secret: string, verificationId: string, code: string) =>
  keyedDigest(secret, `code:${verificationId}:${code}`);

/** Reads a token without the punctuation, or its percent-escapes, that a mail client pulled into the link. */
export function parseToken(typed: string): string | undefined {
  return /^[^a-z0-9]{0,8}([0-9a-f]{40})(?![a-z0-9])/i.exec(typed.trim())?.[1]?.toLowerCase();
}

const RUN_OF_DIGITS = /\p{Nd}+/gu;
const SPACED_DIGITS = new RegExp(String.raw`\p{Nd}(?:${BETWEEN_DIGITS}*\p{Nd})*`, "gu");

/** Reads a code as people paste it: spaced, in another script's digits, or in a sentence that holds no other. */
export function parseCode(typed: string): string | undefined {
  const codesBy = (pattern: RegExp) =>
    (typed.match(pattern) ?? [])
      .map((run) => run.replace(/\P{Nd}/gu, ""))
      .filter((digits) => [...digits].length === CODE_DIGITS);
  // An unbroken run comes first, since spacing would join it to a number that follows.
  const unbroken = codesBy(RUN_OF_DIGITS);
  const [code, other] = new Set(unbroken.length > 0 ? unbroken : codesBy(SPACED_DIGITS));
  return code && !other ? Array.from(code, digitValue).join("") : undefined;
}

const isDigit = (character: string) => /\p{Nd}/u.test(character);

/** Unicode encodes every script's digits as a run from zero to nine, and some runs touch. */
function digitValue(digit: string): number {
  const point = digit.codePointAt(0) ?? 0;
  let start = point;
  while (isDigit(String.fromCodePoint(start - 1))) start--;
  return (point - start) % 10;
}
