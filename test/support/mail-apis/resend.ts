import { randomBytes, randomUUID } from "node:crypto";
import { z } from "zod";
import { headerMap, jsonIn, mailboxIn } from "./parts.ts";

const tagText = z.string().regex(/^[\w-]{1,256}$/);
const email = z.strictObject({
  from: z.string(),
  to: z.array(z.string()).min(1).max(50),
  reply_to: z.string().optional(),
  subject: z.string(),
  text: z.string(),
  html: z.string(),
  headers: z.record(z.string(), z.string()).default({}),
  tags: z.array(z.strictObject({ name: tagText, value: tagText })).default([]),
});

const error = (statusCode, name, message, headers = {}) => [
  statusCode,
  { statusCode, name, message },
  headers,
];

export function resend() {
  const apiKey = `re_${randomBytes(16).toString("hex")}`;
  return {
    apiKey,
    path: "/emails",
    isSigned: ({ headers }) => headers.authorization === `Bearer ${apiKey}`,
    read(call) {
      const given = jsonIn(call, email);
      const headers = headerMap(Object.entries(given.headers));
      return {
        ...given,
        from: mailboxIn(given.from),
        replyTo: mailboxIn(given.reply_to),
        headers,
        messageId: headers.get("message-id"),
        tags: Object.fromEntries(given.tags.map(({ name, value }) => [name, value])),
        idempotencyKey: z.string().min(1).max(256).optional().parse(call.headers["idempotency-key"]),
        content: call.bytes.toString(),
      };
    },
    accept: (id = randomUUID()) => ({ id, answer: [200, { id }] }),
    reads: () => error(401, "restricted_api_key", "This API key is restricted to only send emails"),
    invalid: (message) => error(422, "validation_error", message),
    conflict: error(
      409,
      "invalid_idempotent_request",
      "Same idempotency key used with a different request payload.",
    ),
    refusals: {
      auth: error(401, "validation_error", "API key is invalid"),
      sender: error(403, "validation_error", "The acme.example domain is not verified."),
      quota: error(429, "daily_quota_exceeded", "You have reached your daily email sending quota."),
      rate: error(429, "rate_limit_exceeded", "Too many requests.", { "retry-after": "2" }),
      account: error(403, "validation_error", "You can only send testing emails to your own email address."),
      recipient: error(422, "validation_error", "Invalid `to` field."),
      error: error(500, "internal_server_error", "An unexpected error occurred."),
    },
  };
}
