// docs/providers.md says how well these rules read bounces. Its Sisimai rows use the sample mail of Sisimai 4.25 and 5.3,
// with the reasons that its authors' tests expect, and 34 samples of flufl.bounce 4.0 that Sisimai classified. The last
// row uses those of 4.25 alone, as Sisimai reads them. A mailbox counts as dead where the reason is `userunknown`,
// `hostunknown` or `hasmoved`. The first row leaves out 30 bounces that Sisimai calls `filtered`, mostly "user unknown"
// after the message was sent, of which 25 were suppressed. Most misses give no cause in their text, or a 4xx code.
import * as says from "./about-mail.ts";
import { ABOUT_US, MENTIONS_US, UNAUTHORIZED_SENDER } from "./about-us.ts";
import { type ParsedReply, parseReply } from "./parse.ts";

/** Who speaks: our relay, to the recipient's address or to the message, or the recipient's server in a bounce. */
export type Step = "recipient" | "message" | "bounce";

type FaultOfUs = (typeof ABOUT_US)[number][0];
type FaultOfMail = "mailbox_unknown" | "mailbox_full" | "recipient_refused" | "message_refused";

/** With `policy`, a rule refuses the mail, and does not say whose fault that is. */
export type Cause = FaultOfUs | FaultOfMail | "sender_unregistered" | "policy";

/** A fault of the mail, with the enhanced status codes (RFC 3463) and the words that show it. */
type Claim = { cause: FaultOfMail; statuses: string[]; plainly?: RegExp; perhaps: RegExp };

const MISSING: Claim = {
  cause: "mailbox_unknown",
  statuses: ["1.1", "1.2", "1.3", "1.6", "1.10", "4.4"],
  plainly: says.PLAINLY_MISSING,
  perhaps: says.PERHAPS_MISSING,
};
const RIVALS: Claim[] = [
  { cause: "mailbox_full", statuses: ["2.2"], plainly: says.PLAINLY_FULL, perhaps: says.PERHAPS_FULL },
  {
    cause: "recipient_refused",
    statuses: ["2.1"],
    plainly: says.PLAINLY_CLOSED,
    perhaps: says.PERHAPS_CLOSED,
  },
  { cause: "message_refused", statuses: ["2.3", "3.4"], perhaps: says.MESSAGE_FAULT },
];

const STATUSES_OF_US: Record<string, FaultOfUs> = {
  "1.7": "sender_refused",
  "1.8": "sender_refused",
  "7.8": "relay_auth",
};

const faultOfUs = ({ words, status }: ParsedReply) =>
  ABOUT_US.find(([, pattern]) => pattern.test(words))?.[0] ?? STATUSES_OF_US[status];

/** What a reply says against us, whatever the step. */
export const faultOfUsIn = (reply: string) => faultOfUs(parseReply(reply));

const isPolicy = ({ words, status }: ParsedReply) => says.POLICY.test(words) || status.startsWith("7.");

/** Code and words agree, and no rule is named in the same breath. What other sentences say is then only advice. */
const isBeyondDoubt = ({ innerWords, status }: ParsedReply) =>
  status === "1.1" &&
  innerWords
    .split(".")
    .some((sentence) => says.PLAINLY_MISSING.test(sentence) && !says.POLICY.test(sentence));

/** Servers misuse the codes, so words come first. A missing mailbox comes last, since it suppresses the address. */
function claimOf(reply: ParsedReply): Claim {
  const { words, innerWords, status } = reply;
  const worded = RIVALS.find(({ plainly, perhaps }) => plainly?.test(words) || perhaps.test(words));
  if (worded && !(worded.cause === "message_refused" && isBeyondDoubt(reply))) return worded;
  if (says.PLAINLY_MISSING.test(innerWords)) return MISSING;
  return RIVALS.find(({ statuses }) => statuses.includes(status)) ?? MISSING;
}

/** What only a recipient's server can mean in one way. Our own relay says the same when it will not serve us. */
const bounceSaysMissing = ({ innerWords, status }: ParsedReply) =>
  says.DIRECTORY_REFUSALS[status]?.test(innerWords) ||
  (says.MISSING_IN_A_BOUNCE.test(innerWords) && !status.startsWith("7.") && !says.POLICY.test(innerWords));

/** A claim is proven by one plain statement, or by two hints. */
function isProven(claim: Claim, reply: ParsedReply, step: Step, providerAgrees: boolean) {
  const { status, innerWords: words } = reply;
  if (step !== "bounce" && MENTIONS_US.test(reply.words)) return false;
  if (claim === MISSING) {
    if (reply.isTemporary || says.FOR_NOW.test(words) || says.MISSES_ANOTHER.test(reply.words)) return false;
    if (step === "bounce" && (isBeyondDoubt(reply) || bounceSaysMissing(reply))) return true;
    if (says.POLICY.test(words)) return false;
  }
  if (claim.plainly?.test(words)) return true;
  // A relay can judge the message only once it has it.
  if (claim.cause === "message_refused") return step === "message" && claim.perhaps.test(words);
  if (isPolicy(reply)) return false;

  const isCoded = claim.statuses.includes(status);
  // Words that we do not know may take a hint back, and our relay may mean another address than the recipient's.
  const saysNothingElse = words.split(" ").every((word) => !word || says.USUAL.test(word));
  const isAboutRecipient = step === "bounce" || (step === "recipient" && isCoded && status !== "4.4");
  // The provider reads the same code, so its word is no second witness. Nor does it explain a bare refusal.
  const isHinted = claim.perhaps.test(words);
  const isSaid = isCoded || (providerAgrees && (isHinted || !reply.hasCode));
  return [isSaid, isHinted, saysNothingElse && isAboutRecipient].filter(Boolean).length >= 2;
}

function causeOf(reply: ParsedReply, step: Step, providerSaysMissing: boolean): Cause | undefined {
  const { words, status } = reply;
  if (says.HELD_BACK.test(words)) return "policy";
  if (says.RECIPIENT_LISTED.test(words)) return "recipient_refused";
  if (step === "bounce" && status === "1.1" && UNAUTHORIZED_SENDER.test(words)) return "sender_unregistered";
  const ours = faultOfUs(reply);
  if (ours) return ours;
  const claim = claimOf(reply);
  // A hint is enough where the cause only gives a name: it then neither ends a mail nor suppresses an address.
  const onlyNames = claim !== MISSING && (step === "bounce" || reply.isTemporary);
  if (onlyNames || isProven(claim, reply, step, providerSaysMissing)) return claim.cause;
  return isPolicy(reply) ? "policy" : undefined;
}

/**
 * Weighs a reply's words, its codes and who gave it. Anything said against us outranks what is said of the mail.
 * `cause` is undefined where the reply does not show one.
 */
export function readReply(text: string, step: Step, providerSaysMissing = false) {
  const reply = parseReply(text);
  const { words, status, isTemporary } = reply;
  const mentionsRecipient =
    /^[12]\./.test(status) || says.HELD_BACK.test(words) || says.MENTIONS_RECIPIENT.test(words);
  return { cause: causeOf(reply, step, providerSaysMissing), isTemporary, mentionsRecipient };
}
