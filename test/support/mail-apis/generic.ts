import { randomBytes } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { z } from "zod";
import { headerMap, jsonIn, mailboxIn } from "./parts.ts";

const event = z.strictObject({
  type: z.literal("mail.send"),
  timestamp: z.iso.datetime(),
  data: z.strictObject({
    attempt_id: z.uuid(),
    message_id: z.string(),
    from: z.string(),
    to: z.string().regex(/^[^\s<>]+$/),
    subject: z.string(),
    text: z.string(),
    html: z.string(),
    headers: z.record(z.string(), z.string()),
  }),
});

export function generic() {
  const apiKey = `whsec_${randomBytes(32).toString("base64")}`;
  return {
    apiKey,
    path: "/mail?from=postproof",
    isSigned({ headers, bytes }) {
      try {
        return Boolean(new Webhook(apiKey).verify(bytes, headers));
      } catch {
        return false;
      }
    },
    read(call) {
      const { data } = jsonIn(call, event);
      const headers = headerMap(Object.entries(data.headers));
      return {
        ...data,
        from: mailboxIn(data.from),
        replyTo: mailboxIn(headers.get("reply-to")),
        to: [data.to],
        headers,
        messageId: data.message_id,
        tags: { postproof_attempt: data.attempt_id, postproof_route: headers.get("x-postproof-route") },
        webhookId: call.headers["webhook-id"],
      };
    },
    accept: () => ({ id: undefined, answer: [204] }),
    invalid: (message) => [400, message],
    refusals: {
      auth: [401],
      sender: [400],
      quota: [402],
      rate: [429, "", { "retry-after": "2" }],
      account: [403],
      recipient: [422],
      error: [500],
    },
  };
}
