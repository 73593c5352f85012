import { z } from "zod";
import type { BounceReason } from "../../contract/states.ts";
import { bounceReason } from "../bounce-reason.ts";
import { type Adapter, idsIn, isSameSecret, lenient, ourTags, type Report, text } from "../report.ts";

const event = z.object({
  RecordType: z.string(),
  Type: text,
  MessageID: text,
  Email: text,
  Recipient: text,
  Details: text,
  Description: text,
  Metadata: lenient(z.object(ourTags)),
});
type Event = z.infer<typeof event>;

// The types that are missing, such as AutoResponder, are answers to a mail that arrived.
const VERDICTS: Record<string, BounceReason> = {
  HardBounce: "mailbox_unknown",
  BadEmailAddress: "mailbox_unknown",
  SoftBounce: "recipient_refused",
  DnsError: "recipient_refused",
  Blocked: "recipient_refused",
  SpamNotification: "message_refused",
  VirusNotification: "message_refused",
  DMARCPolicy: "message_refused",
  SMTPApiError: "message_refused",
  Unknown: "undetermined",
  ManuallyDeactivated: "provider_suppressed",
};

function meaningOf({ RecordType, Type = "", Details }: Event): Pick<Report, "type" | "reason"> | undefined {
  if (RecordType === "Delivery") return { type: "provider.delivered" };
  if (RecordType === "SpamComplaint" || Type === "SpamComplaint") return { type: "provider.complained" };
  if (RecordType !== "Bounce") return undefined;
  if (Type === "Transient") return { type: "provider.deferred" };
  return VERDICTS[Type] && { type: "provider.bounced", reason: bounceReason(Details, VERDICTS[Type]) };
}

function reportOf(given: Event): Report | undefined {
  const meaning = meaningOf(given);
  return (
    meaning && {
      ...meaning,
      ...idsIn(given.Metadata),
      providerMessageId: given.MessageID,
      recipient: given.Email ?? given.Recipient,
      detail: given.Details ?? given.Description,
    }
  );
}

/** Postmark signs nothing: it sends the password of the webhook's URL, as HTTP Basic. Any user name will do. */
export const postmark: Adapter = ({ POSTPROOF_POSTMARK_WEBHOOK_SECRET: secrets }) =>
  secrets &&
  (async ({ headers, readJson }) => {
    const encoded = /^basic\s+(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
    const credentials = Buffer.from(encoded, "base64").toString();
    const password = credentials.slice(credentials.indexOf(":") + 1);
    if (!secrets.some((secret) => isSameSecret(password, secret))) return { refused: "bad_signature" };
    return [event.transform(reportOf).safeParse(readJson()).data];
  });
