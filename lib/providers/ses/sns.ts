import https from "node:https";
import MessageValidator from "sns-validator";
import { z } from "zod";
import { within } from "../../base/unavailable.ts";
import { isFresh, type Refused } from "../report.ts";

// Only these reach the library, which would also take its certificate's URL from a field of another spelling.
const envelope = z.object({
  Type: z.string(),
  MessageId: z.string(),
  TopicArn: z.string(),
  Timestamp: z.string(),
  Message: z.string(),
  Subject: z.string().nullish(),
  Token: z.string().optional(),
  SubscribeURL: z.string().optional(),
  Signature: z.string(),
  SignatureVersion: z.enum(["1", "2"]),
  SigningCertURL: z.string(),
});

const AMAZON_DEADLINE_MS = 3000;
const CERTIFICATE_PATH = /^\/SimpleNotificationService-\w{1,64}\.pem$/;

const validator = new MessageValidator();

/** The one host that may be called for a topic. It comes from the setting, never from the message. */
function originOf(topic: string) {
  const [, partition, , region] = topic.split(":");
  return `https://sns.${region}.amazonaws.com${partition === "aws-cn" ? ".cn" : ""}`;
}

const pathOn = (origin: string, url = "") => (url.startsWith(`${origin}/`) ? url.slice(origin.length) : "");

async function signatureRefusal(message: z.infer<typeof envelope>): Promise<Refused | undefined> {
  const checking = new Promise<Error | null>((resolve) => validator.validate(message, resolve));
  const error = await within(AMAZON_DEADLINE_MS, checking).catch((timeout: Error) => timeout);
  if (!error) return undefined;
  // SNS repeats a call that got a 5xx, so a certificate that cannot be had just now loses no report.
  return { refused: /signature|keys/.test(error.message) ? "bad_signature" : "provider_unreachable" };
}

const visit = (url: string) =>
  new Promise<boolean>((resolve) => {
    const options = { signal: AbortSignal.timeout(AMAZON_DEADLINE_MS) };
    https
      .get(url, options, (response) => resolve(response.resume().statusCode === 200))
      .on("error", () => resolve(false));
  });

/**
 * Gives what a notification of one of these topics carries, and confirms a subscription to one.
 * Anybody can have Amazon sign messages of a topic of their own, and the library checks neither topic nor age.
 */
export async function openSnsMessage(
  topics: string[],
  json: unknown,
): Promise<{ content?: string; subscribed?: true } | Refused> {
  const { data: message } = envelope.safeParse(json);
  if (!message) return { refused: "bad_signature" };
  if (!topics.includes(message.TopicArn)) return { refused: "foreign" };
  if (!isFresh(Date.parse(message.Timestamp))) return { refused: "stale" };
  const origin = originOf(message.TopicArn);
  if (!CERTIFICATE_PATH.test(pathOn(origin, message.SigningCertURL))) return { refused: "foreign" };
  const refusal = await signatureRefusal(message);
  if (refusal) return refusal;

  if (message.Type === "Notification") return { content: message.Message };
  if (message.Type !== "SubscriptionConfirmation") return {};
  const path = pathOn(origin, message.SubscribeURL);
  if (!path) return { refused: "foreign" };
  return (await visit(origin + path)) ? { subscribed: true } : { refused: "provider_unreachable" };
}
