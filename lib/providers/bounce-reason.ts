import type { BounceReason } from "../contract/states.ts";
import { reasonOfRefusal } from "./outcome.ts";

// Not a part of an IP address or a version.
const ENHANCED_CODE = /(?<![\d.])[45]\.\d{1,3}\.\d{1,3}(?!\.?\d)/g;
const SAYS_NOTHING = "5.0.0";

/**
 * Why a mail bounced. Providers also call a policy block a hard bounce, so the recipient's own status code
 * outranks the provider's `verdict`, which counts only where that server gave none.
 */
export function bounceReason(reply = "", verdict?: BounceReason): BounceReason {
  const code = reply.match(ENHANCED_CODE)?.find((found) => found !== SAYS_NOTHING);
  if (code?.startsWith("4")) return code === "4.2.2" ? "mailbox_full" : "recipient_refused";
  if (code) return reasonOfRefusal(`550 ${code}`);
  const bare = reply.replace(/^smtp;\s*/i, "").replaceAll(SAYS_NOTHING, "");
  // The provider gave up on a server that only asked it to come back later.
  return /^4\d\d\b/.test(bare) ? "recipient_refused" : (verdict ?? reasonOfRefusal(bare));
}

const VERDICT_OF_SUBTYPE: Record<string, BounceReason> = {
  NoEmail: "mailbox_unknown",
  MailboxFull: "mailbox_full",
  MessageTooLarge: "message_refused",
  ContentRejected: "message_refused",
  AttachmentRejected: "message_refused",
};

/** A bounce in the terms of SES, which Resend shares. */
export function amazonBounce(type: string | undefined, subtype = "General", reply = "") {
  const bounced = (reason: BounceReason) => ({ type: "provider.bounced", reason }) as const;
  // The provider did not try, and what it quotes is a reply of its own.
  if (/Suppress/.test(subtype)) return bounced("provider_suppressed");
  const verdict = VERDICT_OF_SUBTYPE[subtype];
  const hasReply = /\b[45](\d\d|\.\d\.\d)/.test(reply);
  if (verdict || hasReply) return bounced(bounceReason(reply, verdict));
  // An out-of-office reply arrives as a transient bounce that no server has refused.
  return type === "Permanent" ? bounced("mailbox_unknown") : ({ type: "provider.deferred" } as const);
}
