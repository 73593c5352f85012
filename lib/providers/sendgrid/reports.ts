import { verify } from "node:crypto";
import { z } from "zod";
import type { BounceReason } from "../../contract/states.ts";
import { bounceReason } from "../bounce-reason.ts";
import { type Adapter, idsIn, isFresh, ourTags, type Report, text } from "../report.ts";

const event = z.object({
  event: z.string(),
  email: text,
  ...ourTags,
  "smtp-id": text,
  sg_message_id: text,
  type: text,
  status: text,
  reason: text,
  response: text,
  bounce_classification: text,
});
type Event = z.infer<typeof event>;

const TYPES: Record<string, Report["type"]> = {
  processed: "provider.accepted",
  delivered: "provider.delivered",
  deferred: "provider.deferred",
  bounce: "provider.bounced",
  dropped: "provider.bounced",
  spamreport: "provider.complained",
};

function reasonOf({ event, type, status = "", reason = "", bounce_classification }: Event): BounceReason {
  // Such as "Bounced Address": SendGrid's own lists kept the mail back.
  if (event === "dropped") return /Address$/.test(reason) ? "provider_suppressed" : "message_refused";
  // SendGrid also files dead mailboxes under "blocked", where their server's code is unusual.
  if (type === "blocked" || type === "expired")
    return bounceReason(`${reason} ${status}`, "recipient_refused");
  const verdict = bounce_classification === "Invalid Address" ? "mailbox_unknown" : undefined;
  return bounceReason(`${reason} ${status}`, verdict);
}

function reportOf(given: Event): Report | undefined {
  const type = TYPES[given.event];
  return (
    type && {
      type,
      ...idsIn(given),
      messageId: given["smtp-id"],
      // What follows names SendGrid's own servers; the rest is the ID in its SMTP reply.
      providerMessageId: given.sg_message_id?.replace(/\.(filter|recvd).*/s, ""),
      recipient: given.email,
      reason: type === "provider.bounced" ? reasonOf(given) : undefined,
      detail: given.reason ?? given.response,
    }
  );
}

const report = event.transform(reportOf);

/**
 * ECDSA over the time and the body. `@sendgrid/eventwebhook` does the same in JavaScript, where each forged call
 * would stop the process for some milliseconds; the tests hold the two against each other.
 */
export const sendgrid: Adapter = ({ POSTPROOF_SENDGRID_WEBHOOK_KEY: keys }) =>
  keys &&
  (async ({ headers, bytes, readJson }) => {
    const timestamp = headers.get("x-twilio-email-event-webhook-timestamp") ?? "";
    const signature = Buffer.from(headers.get("x-twilio-email-event-webhook-signature") ?? "", "base64");
    const signed = Buffer.concat([Buffer.from(timestamp), bytes]);
    if (!keys.some((key) => verify("sha256", signed, key, signature))) return { refused: "bad_signature" };
    if (!isFresh(Number(timestamp) * 1000)) return { refused: "stale" };
    return [readJson()].flat().map((one) => report.safeParse(one).data);
  });
