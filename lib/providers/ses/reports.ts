import { z } from "zod";
import { amazonBounce } from "../bounce-reason.ts";
import { ATTEMPT_TAG, ROUTE_TAG } from "../headers.ts";
import {
  type Adapter,
  echoedHeaders,
  idsIn,
  lenient,
  type Report,
  readUnsignedJson,
  text,
} from "../report.ts";
import { openSnsMessage, openTopics } from "./sns.ts";

const recipients = z.array(z.object({ emailAddress: text, status: text, diagnosticCode: text })).catch([]);

const tag = lenient(z.array(z.string()).transform(([first]) => first));

const event = z.object({
  // The first comes from a configuration set, the second from an identity's notifications.
  eventType: text,
  notificationType: text,
  mail: z.object({
    messageId: text,
    tags: lenient(z.object({ [ATTEMPT_TAG]: tag, [ROUTE_TAG]: tag })),
    headers: echoedHeaders,
  }),
  delivery: lenient(z.object({ smtpResponse: text, recipients: z.array(z.string()).catch([]) })),
  deliveryDelay: lenient(z.object({ delayType: text, delayedRecipients: recipients })),
  bounce: lenient(z.object({ bounceType: text, bounceSubType: text, bouncedRecipients: recipients })),
  complaint: lenient(
    z.object({ complaintSubType: text, complaintFeedbackType: text, complainedRecipients: recipients }),
  ),
  reject: lenient(z.object({ reason: text })),
});
type Event = z.infer<typeof event>;

type Recipient = Partial<z.infer<typeof recipients>[number]>;

/** A report for each recipient that the event names, or else one for the whole mail. */
const forEach = (named: Recipient[] | undefined, meaningOf: (recipient: Recipient) => Report) =>
  (named?.length ? named : [{}]).map((one: Recipient) => ({
    ...meaningOf(one),
    recipient: one.emailAddress,
  }));

function meaningsOf({
  eventType,
  notificationType,
  delivery,
  deliveryDelay,
  bounce,
  complaint,
  reject,
}: Event) {
  switch (eventType ?? notificationType) {
    case "Send":
      return forEach([], () => ({ type: "provider.accepted" }));
    case "Reject":
      return forEach([], () => ({
        type: "provider.bounced",
        reason: "message_refused",
        detail: reject?.reason,
      }));
    case "Delivery":
      return forEach(
        delivery?.recipients.map((emailAddress) => ({ emailAddress })),
        () => ({ type: "provider.delivered", detail: delivery?.smtpResponse }),
      );
    case "DeliveryDelay":
      return forEach(deliveryDelay?.delayedRecipients, ({ diagnosticCode }) => ({
        type: "provider.deferred",
        detail: diagnosticCode ?? deliveryDelay?.delayType,
      }));
    case "Bounce":
      return forEach(bounce?.bouncedRecipients, ({ diagnosticCode, status }) => ({
        ...amazonBounce(bounce?.bounceType, bounce?.bounceSubType, [diagnosticCode, status].join(" ")),
        detail: diagnosticCode ?? [bounce?.bounceType, bounce?.bounceSubType].join(" "),
      }));
    case "Complaint":
      if (complaint?.complaintFeedbackType === "not-spam") return [];
      return forEach(complaint?.complainedRecipients, () =>
        // A subtype means that SES kept the mail back, for an earlier complaint.
        complaint?.complaintSubType
          ? { type: "provider.bounced", reason: "provider_suppressed", detail: complaint.complaintSubType }
          : { type: "provider.complained", detail: complaint?.complaintFeedbackType },
      );
    default:
      return [];
  }
}

function reportsOf(content: string | undefined): Report[] {
  let given: Event;
  try {
    given = event.parse(JSON.parse(content ?? ""));
  } catch {
    // SES also publishes plain text, when it is first pointed at a topic.
    return [];
  }
  const { tags, headers, messageId } = given.mail;
  const ids = { ...idsIn(tags, headers), providerMessageId: messageId };
  return meaningsOf(given).map((meaning) => ({ ...meaning, ...ids }));
}

export const ses: Adapter = ({ POSTPROOF_SES_TOPIC_ARN: arns, proxies }) => {
  if (!arns) return undefined;
  const topics = openTopics(arns, proxies);
  return async (posted, { log }) => {
    const message = await openSnsMessage(topics, readUnsignedJson(posted));
    if ("refused" in message) return message;
    if (message.subscribed) log.info("confirmed the subscription to an SNS topic");
    const reports = reportsOf(message.content);
    return reports.length > 0 ? reports : [undefined];
  };
};
