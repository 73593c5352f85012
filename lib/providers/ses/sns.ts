import { createPublicKey, type KeyObject, verify } from "node:crypto";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Proxies } from "../../config/proxies.ts";
import { openHttpClient } from "../http/client.ts";
import { isFresh, type Refused } from "../report.ts";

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

const AMAZON_DEADLINE_SECONDS = 3;
const CERTIFICATE_PATH = /^\/SimpleNotificationService-\w{1,64}\.pem$/;

// In the order in which they are signed. Each type of message has only some of them.
const SIGNED_FIELDS = [
  "Message",
  "MessageId",
  "Subject",
  "SubscribeURL",
  "Timestamp",
  "Token",
  "TopicArn",
  "Type",
] as const;

/** The one host that may be called for a topic. It comes from the setting, never from the message. */
function originOf(topic: string) {
  const [, partition, , region] = topic.split(":");
  return `https://sns.${region}.amazonaws.com${partition === "aws-cn" ? ".cn" : ""}`;
}

const pathOn = (origin: string, url = "") => (url.startsWith(`${origin}/`) ? url.slice(origin.length) : "");

function openRegion(origin: string, proxies: Proxies) {
  const client = openHttpClient(origin, { timeoutSeconds: AMAZON_DEADLINE_SECONDS, proxies });

  /** The body of Amazon's answer, or undefined where it gives no 200 in time. */
  async function visit(path: string) {
    const answer = await client.call({ method: "GET", path, headers: {} });
    return "status" in answer && answer.status === 200 ? answer.body : undefined;
  }

  // Amazon signs with one certificate in each region at a time. Calls that come together share one fetch.
  const signingKeys = new LRUCache<string, KeyObject>({
    max: 64,
    fetchMethod: async (path) => createPublicKey((await visit(path)) ?? ""),
    ignoreFetchAbort: true,
  });
  return { origin, visit, signingKeyAt: (path: string) => signingKeys.fetch(path).catch(() => undefined) };
}

/** Each topic with the way to its region. Throws an OperatorError for a proxy that cannot be used. */
export const openTopics = (topics: string[], proxies: Proxies) =>
  new Map(topics.map((topic) => [topic, openRegion(originOf(topic), proxies)]));

/** Amazon's SDK for JavaScript has no such check. The tests hold this one against its old `sns-validator`. */
function signatureRefusal(message: z.infer<typeof envelope>, signingKey?: KeyObject): Refused | undefined {
  // SNS repeats a call that got a 5xx, so a certificate that cannot be had just now loses no report.
  if (!signingKey) return { refused: "provider_unreachable" };
  const lines = SIGNED_FIELDS.map((name) =>
    typeof message[name] === "string" ? `${name}\n${message[name]}\n` : "",
  );
  const hash = message.SignatureVersion === "1" ? "sha1" : "sha256";
  const isSigned = verify(
    hash,
    Buffer.from(lines.join("")),
    signingKey,
    Buffer.from(message.Signature, "base64"),
  );
  return isSigned ? undefined : { refused: "bad_signature" };
}

/**
 * Gives what a notification of one of these topics carries, and confirms a subscription to one.
 * Anybody can have Amazon sign messages of a topic of their own, so the signature alone proves little.
 */
export async function openSnsMessage(
  topics: ReturnType<typeof openTopics>,
  json: unknown,
): Promise<{ content?: string; subscribed?: true } | Refused> {
  const { data: message } = envelope.safeParse(json);
  if (!message) return { refused: "bad_signature" };
  const region = topics.get(message.TopicArn);
  if (!region) return { refused: "foreign" };
  if (!isFresh(Date.parse(message.Timestamp))) return { refused: "stale" };
  const certificatePath = pathOn(region.origin, message.SigningCertURL);
  if (!CERTIFICATE_PATH.test(certificatePath)) return { refused: "foreign" };
  const refusal = signatureRefusal(message, await region.signingKeyAt(certificatePath));
  if (refusal) return refusal;

  if (message.Type === "Notification") return { content: message.Message };
  if (message.Type !== "SubscriptionConfirmation") return {};
  const path = pathOn(region.origin, message.SubscribeURL);
  if (!path) return { refused: "foreign" };
  return (await region.visit(path)) === undefined
    ? { refused: "provider_unreachable" }
    : { subscribed: true };
}
