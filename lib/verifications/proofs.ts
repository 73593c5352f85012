import { createHmac } from "node:crypto";

const TOKEN_BYTES = 20;
const CODE_DIGITS = 6;

const sign = (secret: string, text: string) => createHmac("sha256", secret).update(text).digest();

export const keyedDigest = (secret: string, text: string) => sign(secret, text).toString("hex", 0, 16);

/** The link's token and the code of one attempt. Neither is stored: each try derives them again. */
export function deriveProofs(secret: string, seed: string) {
  const bytes = sign(secret, `proofs:${seed}`);
  return {
    token: bytes.toString("hex", 0, TOKEN_BYTES),
    code: String(bytes.readUIntBE(TOKEN_BYTES, 6) % 10 ** CODE_DIGITS).padStart(CODE_DIGITS, "0"),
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

/** Reads a code as people paste it: spaced, padded, or in another script's digits. */
export function parseCode(typed: string): string | undefined {
  const digits = [...typed.replace(/[\s\p{Cf}\p{Pd}.]/gu, "")];
  return digits.length === CODE_DIGITS && digits.every(isDigit) ? digits.map(digitValue).join("") : undefined;
}

const isDigit = (character: string) => /\p{Nd}/u.test(character);

/** Unicode encodes every script's digits as a run from zero to nine, and some runs touch. */
function digitValue(digit: string): number {
  const point = digit.codePointAt(0) ?? 0;
  let start = point;
  while (isDigit(String.fromCodePoint(start - 1))) start--;
  return (point - start) % 10;
}
