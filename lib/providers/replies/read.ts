import { type ParsedReply, parseReply } from "./parse.ts";
import * as says from "./vocabulary.ts";

/** Who speaks: our relay, to the recipient's address or to the message, or the recipient's server in a bounce. */
export type Step = "recipient" | "message" | "bounce";

type AboutUs = (typeof says.ABOUT_US)[number][0];

export type Cause =
  | AboutUs
  | "sender_unregistered"
  | "mailbox_unknown"
  | "mailbox_full"
  | "recipient_refused"
  | "message_refused"
  /** A rule refuses the mail, and does not say whose fault that is. */
  | "policy";

/** What an enhanced status code means (RFC 3463 and IANA's registry). Servers misuse them, so words come first. */
const CAUSE_OF_STATUS: Record<string, Cause> = {
  "1.7": "sender_refused",
  "1.8": "sender_refused",
  "2.2": "mailbox_full",
  "2.3": "message_refused",
  "3.4": "message_refused",
  "7.8": "relay_auth",
};
const MISSING_STATUSES = new Set(["1.1", "1.2", "1.3", "1.6", "1.10", "4.4"]);

const aboutUs = (words: string) => says.ABOUT_US.find(([, pattern]) => pattern.test(words))?.[0];

/** What the words say against us, whatever the step. */
export const faultOfUsIn = (reply: string) => aboutUs(parseReply(reply).words);

const isPolicy = ({ words, status }: ParsedReply) => says.POLICY.test(words) || status.startsWith("7.");

/** It takes this much to call a mailbox dead: one plain statement, or two hints. */
const ENOUGH = 2;

function evidenceOfMissing(reply: ParsedReply, step: Step, providerSaysMissing: boolean) {
  const { status, innerWords: words } = reply;
  const isBounce = step === "bounce";
  if (reply.isTemporary || says.FOR_NOW.test(words)) return 0;
  if (says.PLAINLY_MISSING.test(words)) return ENOUGH;
  if (isBounce && status === "4.1" && says.DIRECTORY_REFUSAL.test(words)) return ENOUGH;
  if (isPolicy(reply)) return 0;
  const lacksDomain = says.DOMAIN_MISSING.test(words);
  if (isBounce && lacksDomain) return ENOUGH;

  const isCoded = MISSING_STATUSES.has(status);
  // The provider reads the same code, so its word is no second witness.
  const hints =
    Number(isCoded || providerSaysMissing) + Number(lacksDomain || says.PERHAPS_MISSING.test(words));
  // Words that we do not know may take a hint back, and our relay may mean another address than the recipient's.
  const saysNothingElse = words.split(" ").every((word) => !word || says.USUAL.test(word));
  const isAboutRecipient = isBounce || (step === "recipient" && isCoded);
  return hints + Number(hints > 0 && saysNothingElse && isAboutRecipient);
}

function causeOf(reply: ParsedReply, step: Step, providerSaysMissing: boolean): Cause | undefined {
  const { words, status } = reply;
  if (says.HELD_BACK.test(words)) return "policy";
  if (step === "bounce" && status === "1.1" && says.UNAUTHORIZED_SENDER.test(words))
    return "sender_unregistered";
  const ours = aboutUs(words);
  if (ours) return ours;
  if (says.MAILBOX_FULL.test(words)) return "mailbox_full";
  const coded = CAUSE_OF_STATUS[status];
  if (coded) return coded;
  if (says.SOME_QUOTA.test(words)) return step === "bounce" ? "mailbox_full" : "relay_quota";
  if (says.MAILBOX_CLOSED.test(words)) return "recipient_refused";
  // Before it has the message, a relay can only mean us.
  if (says.MESSAGE_FAULT.test(words)) return step === "recipient" ? "relay_denied" : "message_refused";
  if (evidenceOfMissing(reply, step, providerSaysMissing) >= ENOUGH) return "mailbox_unknown";
  return isPolicy(reply) ? "policy" : undefined;
}

/**
 * Weighs a reply's words, its codes and who gave it. Any other cause outranks a missing mailbox, since that one
 * suppresses the address. `cause` is undefined where the reply does not show one.
 */
export function readReply(text: string, step: Step, providerSaysMissing = false) {
  const reply = parseReply(text);
  const { hasCode, isTemporary } = reply;
  return { cause: causeOf(reply, step, providerSaysMissing), hasCode, isTemporary };
}
