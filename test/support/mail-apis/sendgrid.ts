import { randomBytes } from "node:crypto";
import { z } from "zod";
import { headerMap, jsonIn } from "./parts.ts";

const RESERVED =
  /^(x-sg-e?id|received|dkim-signature|content-type|content-transfer-encoding|to|from|subject|reply-to|b?cc)$/i;

const mailbox = z.strictObject({ email: z.string().includes("@"), name: z.string().optional() });
const part = (type) => z.strictObject({ type: z.literal(type), value: z.string().min(1) });
const toggle = z.strictObject({ enable: z.boolean() });
const mailSend = z.strictObject({
  personalizations: z.array(z.strictObject({ to: z.array(mailbox).min(1) })).min(1),
  from: mailbox,
  reply_to: mailbox.optional(),
  subject: z.string().min(1),
  content: z.tuple([part("text/plain"), part("text/html")]),
  headers: z
    .record(
      z.string().refine((name) => !RESERVED.test(name)),
      z.string(),
    )
    .default({}),
  custom_args: z.record(z.string(), z.string()).default({}),
  tracking_settings: z
    .strictObject({
      click_tracking: toggle.extend({ enable_text: z.boolean().optional() }),
      open_tracking: toggle,
      subscription_tracking: toggle,
      ganalytics: toggle,
    })
    .partial()
    .default({}),
});

const error = (status, message, field = null, headers = {}) => [
  status,
  { errors: [{ message, field, help: null }] },
  headers,
];
const mailboxOf = (given) => given && { address: given.email, name: given.name ?? "" };

export function sendgrid() {
  const apiKey = `SG.${randomBytes(16).toString("base64url")}`;
  return {
    apiKey,
    path: "/v3/mail/send",
    isSigned: ({ headers }) => headers.authorization === `Bearer ${apiKey}`,
    read(call) {
      const given = jsonIn(call, mailSend);
      const headers = headerMap(Object.entries(given.headers));
      const { click_tracking, open_tracking } = given.tracking_settings;
      return {
        from: mailboxOf(given.from),
        replyTo: mailboxOf(given.reply_to),
        to: given.personalizations.flatMap(({ to }) => to.map(({ email }) => email)),
        subject: given.subject,
        text: given.content[0].value,
        html: given.content[1].value,
        headers,
        messageId: headers.get("message-id"),
        tags: given.custom_args,
        isTracked: click_tracking?.enable !== false || open_tracking?.enable !== false,
      };
    },
    accept: (id = randomBytes(16).toString("base64url")) => ({
      id,
      answer: [202, "", { "x-message-id": id }],
    }),
    reads: (path) => (path === "/v3/scopes" ? [200, { scopes: ["mail.send"] }] : undefined),
    invalid: (message) => error(400, message),
    refusals: {
      auth: error(401, "The provided authorization grant is invalid, expired, or revoked"),
      sender: error(403, "The from address does not match a verified Sender Identity.", "from"),
      quota: error(401, "Maximum credits exceeded"),
      rate: () =>
        error(429, "too many requests", null, { "x-ratelimit-reset": Math.floor(Date.now() / 1000) + 2 }),
      // A suspended account is not told apart from a key without the permission.
      account: error(403, "access forbidden"),
      recipient: error(400, "Does not contain a valid address.", "personalizations.0.to.0.email"),
      error: error(500, "internal server error"),
    },
  };
}
