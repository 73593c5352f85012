import { domainToASCII } from "node:url";
import { addressKeyOf, PADDING, parseAddress } from "../../base/address.ts";
import type { AppScope } from "../../base/caller.ts";
import { CORRELATION_ID, UUID, userKeyOfId } from "../../base/ids.ts";
import { isPlainDomain } from "../../base/pasted-secrets.ts";
import { isStorable } from "../../contract/fields.ts";
import { tokenDigest } from "../../verifications/proofs.ts";

export type TermKind =
  | "correlation ID"
  | "request ID"
  | "link"
  | "attempt ID"
  | "verification ID"
  | "Message-ID"
  | "provider's message ID"
  | "user ID"
  | "user's row"
  | "address"
  | "domain"
  | "same address"
  | "same user"
  | "same verification";

/** One thing that the typed text may be, in the spelling in which it is stored. */
export type Term = { kind: TermKind; value: string };

// What comes along when a line is copied from a page, a mail's headers or a ticket.
const WRAPPING = /^[\s"'`“‘(]+|[\s"'`”’).,;]+$/g;

/** A domain as it is stored, from `Example.TEST`, `@example.test` or a name in Unicode. */
export function parseDomain(typed: string): string | undefined {
  const name = typed.replace(PADDING, "").replace(/^@/, "");
  const domain = /[@%/\\?#:\s]/.test(name) ? "" : domainToASCII(name);
  return isPlainDomain(domain) ? domain : undefined;
}

/** Every term that the whole text could be. Each costs one index look-up, so all of them are tried. */
export function termsOf(typed: string, apps: AppScope, secrets: readonly string[] = []): Term[] {
  const exact = typed.replace(PADDING, "");
  const bare = exact.replace(WRAPPING, "");
  const text = /<([^<>]+)>$/.exec(bare)?.[1] ?? bare;
  const lower = text.toLowerCase();
  const terms = new Map<string, Term>();
  function add(kind: TermKind, ...values: (string | false | undefined)[]) {
    for (const value of values) {
      if (value && isStorable(value)) terms.set(`${kind} ${value}`, { kind, value });
    }
  }

  // Case carries no meaning in hexadecimal. Any other user ID in another case is another user.
  const inAnyCase = [exact, text, lower, text.toUpperCase()];
  const userIds = /^[0-9a-f-]+$/.test(lower) ? [typed, ...inAnyCase] : [typed, exact, text];
  const address = parseAddress(text);
  const id = new RegExp(`(?:^|/admin/attempts/)(${UUID})(?:$|[/?#\\s])`).exec(lower)?.[1];
  // Link scanners wrap a link in one of their own, and escape its slashes.
  const token = /(?:^|\/v\/|%2fv%2f)([0-9a-f]{40})/.exec(lower)?.[1];

  add("correlation ID", ...inAnyCase.filter((value) => CORRELATION_ID.test(value)));
  // Whole, or as much as the console shows. Any length between would let staff find the rest digit by digit.
  add("request ID", /req_[0-9a-f]{8}(?:[0-9a-f]{24})?/.exec(lower)?.[0]);
  add("link", ...secrets.map((secret) => token && tokenDigest(secret, token)));
  // It begins with the attempt's ID, and of two terms that match, the later is named.
  add("Message-ID", new RegExp(`^(${UUID})(?:@|$)`).exec(lower)?.[1]);
  add("attempt ID", id);
  add("verification ID", id);
  add("provider's message ID", ...inAnyCase, `<${text}>`, text.includes("@") && text.split("@")[0]);
  for (const app of apps) {
    add("user ID", ...userIds.filter(Boolean).map((userId) => userKeyOfId(app, userId)));
    add("address", "email" in address && addressKeyOf(app, address));
  }
  add("domain", parseDomain(text));
  add("same address", new RegExp(`^address:(${UUID})$`).exec(lower)?.[1]);
  add("same user", new RegExp(`^user:(${UUID})$`).exec(lower)?.[1]);
  add("user's row", /^user-row:(\d{1,18})$/.exec(lower)?.[1]);
  add("same verification", new RegExp(`^verification:(${UUID})$`).exec(lower)?.[1]);
  return [...terms.values()];
}
