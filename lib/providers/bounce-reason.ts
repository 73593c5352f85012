import type { BounceReason } from "../contract/states.ts";
import { parseReply } from "./replies/parse.ts";
import { readReply } from "./replies/read.ts";

/**
 * Why a mail bounced. Providers also call a block a hard bounce, so the reply of the recipient's server outranks
 * the provider's `verdict`.
 */
export function bounceReason(reply = "", verdict?: BounceReason): BounceReason {
  const { cause, isTemporary } = readReply(reply, "bounce", verdict === "mailbox_unknown");
  switch (cause) {
    case undefined:
      if (verdict && verdict !== "mailbox_unknown") return verdict;
      // The provider gave up on a server that only asked it to come back later.
      return isTemporary ? "recipient_refused" : "undetermined";
    case "mailbox_unknown":
    case "mailbox_full":
    case "message_refused":
    case "sender_unregistered":
      return cause;
    default:
      return verdict === "message_refused" ? verdict : "recipient_refused";
  }
}

const VERDICT_OF_SUBTYPE: Record<string, BounceReason> = {
  NoEmail: "mailbox_unknown",
  MailboxFull: "mailbox_full",
  MessageTooLarge: "message_refused",
  ContentRejected: "message_refused",
  AttachmentRejected: "message_refused",
};

const VERDICT_OF_TYPE: Record<string, BounceReason> = {
  Permanent: "mailbox_unknown",
  Undetermined: "undetermined",
};

/** A bounce in the terms of SES, which Resend shares. */
export function amazonBounce(type: string | undefined, subtype = "General", reply = "") {
  const bounced = (reason: BounceReason) => ({ type: "provider.bounced", reason }) as const;
  // The provider did not try, and what it quotes is a reply of its own.
  if (/Suppress/.test(subtype)) return bounced("provider_suppressed");
  const verdict = VERDICT_OF_SUBTYPE[subtype] ?? VERDICT_OF_TYPE[type ?? ""];
  // An out-of-office reply arrives as a transient bounce that no server has refused.
  if (!verdict && !parseReply(reply).hasCode) return { type: "provider.deferred" } as const;
  return bounced(bounceReason(reply, verdict));
}
