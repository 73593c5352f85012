import { domainToASCII } from "node:url";
import validator from "validator";
import { digestIn, digestOf } from "./ids.ts";

export type Address = {
  /** What is mailed and later reported as proven: the local part as typed, the domain in ASCII. */
  email: string;
  /** Equal for all spellings of the address. It is never stored or looked up: `addressKeyOf` is. */
  identity: string;
  domain: string;
};

export const ADDRESS_FAULTS = {
  empty: "is empty",
  too_long: "is longer than 254 bytes, or 64 before the @",
  line_break: "has a line break or a control character inside",
  display_name: "has a name or angle brackets: remove them and give the address alone",
  mailto: "starts with mailto: remove that and give the address alone",
  several: "holds more than one address",
  comment: "has a comment in parentheses: remove it",
  quoted: "has a quoted local part, which is not accepted",
  ip_literal: "has an IP address in place of a domain",
  space: "has a space inside",
  lookalike: "has an invisible character, or one that only looks like another, such as a full-width @",
  no_at: "has no @",
  no_dot: "has no dot in its domain",
  malformed: "is not an email address",
} as const;

export type AddressFault = keyof typeof ADDRESS_FAULTS;

const MAX_BYTES = 254;
const MAX_LOCAL_BYTES = 64;
// Leaves room for padding, and keeps the patterns below away from long input.
const MAX_TYPED_LENGTH = 1024;
export const PADDING = /^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu;

// The parser says only yes or no. These name the cause, and refuse forms that it would accept.
const NAMED_FAULTS: [AddressFault, RegExp][] = [
  ["empty", /^$/],
  ["line_break", /[\p{Cc}\p{Zl}\p{Zp}]/u],
  ["mailto", /^mailto:/i],
  ["several", /@.*[,;\s].*@/],
  ["display_name", /[<>]/],
  ["comment", /[()]/],
  ["quoted", /"/],
  ["ip_literal", /@(\[|[\d.]+$)/],
  ["space", /\s/],
  ["lookalike", /[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cs}＠﹫]/u],
  ["no_at", /^[^@]*$/],
  // domainToASCII reads a URL's host: it would decode a % and stop at the others.
  ["malformed", /@.*[@%/\\?#:]/],
];

/** The one way from typed text to an address. */
export function parseAddress(typed: string): Address | { fault: AddressFault } {
  if (typed.length > MAX_TYPED_LENGTH) return { fault: "too_long" };
  const text = typed.replace(PADDING, "");
  const named = NAMED_FAULTS.find(([, pattern]) => pattern.test(text));
  if (named) return { fault: named[0] };

  const [typedLocal = "", typedDomain = ""] = text.split("@");
  const local = typedLocal.normalize("NFC");
  // A relay may fold such characters to others, and the mail would reach another mailbox.
  if (typedLocal.normalize("NFKC") !== local || typedLocal.includes("\u212a")) return { fault: "lookalike" };
  const domain = domainToASCII(typedDomain);
  const email = `${local}@${domain}`;
  if (Buffer.byteLength(email) > MAX_BYTES || Buffer.byteLength(local) > MAX_LOCAL_BYTES) {
    return { fault: "too_long" };
  }
  if (domain && !domain.includes(".")) return { fault: "no_dot" };
  if (!validator.isEmail(email)) return { fault: "malformed" };
  return { email, identity: digestOf(`${foldCase(local)}@${domain}`), domain };
}

/** Stands for an address in one app's look-ups, budgets and suppressions: a digest, so that it can stand where an address may not. */
export const addressKeyOf = (app: string, address: Address) => digestIn(app, address.identity);

const GMAIL_DOMAINS = ["gmail.com", "googlemail.com"];

/**
 * Stands for all the spellings that reach one inbox: with a `+tag`, and with Gmail's dots. It is for budgets alone,
 * since they stay different addresses. For the plain spelling it is that address's own key.
 */
export function inboxKeyOf(app: string, email: string): string {
  const [local = "", domain = ""] = email.split("@");
  const untagged = foldCase(local).replace(/(?<!^)\+.*/, "");
  const plain = GMAIL_DOMAINS.includes(domain)
    ? `${untagged.replaceAll(".", "")}@gmail.com`
    : `${untagged}@${domain}`;
  return digestIn(app, digestOf(plain));
}

/** Folds only letters whose capital leads back to them, so that `ẞ` and `İ` keep mailboxes of their own. */
function foldCase(local: string): string {
  return local.replace(/\p{Lu}/gu, (capital) => {
    const small = capital.toLowerCase();
    return small.length === capital.length && small.toUpperCase() === capital ? small : capital;
  });
}

export const localPartOf = (email: string) => email.slice(0, email.lastIndexOf("@"));

/** `fay.lin@example.test` becomes `f***@example.test`; a local part of one character shows nothing. */
export function maskAddress(email: string): string {
  const at = email.lastIndexOf("@");
  const [first, second] = email.slice(0, at);
  return `${second ? first : ""}***${email.slice(at)}`;
}
