import { randomUUID } from "node:crypto";
import { z } from "zod";
import { headerMap, jsonIn, mailboxIn } from "./parts.ts";

const email = z.strictObject({
  From: z.string(),
  To: z.string(),
  ReplyTo: z.string().optional(),
  Subject: z.string(),
  TextBody: z.string(),
  HtmlBody: z.string(),
  Headers: z.array(z.strictObject({ Name: z.string(), Value: z.string() })).default([]),
  Metadata: z.record(z.string().max(20), z.string().max(80)).default({}),
  TrackLinks: z.enum(["None", "HtmlAndText", "HtmlOnly", "TextOnly"]).optional(),
  TrackOpens: z.boolean().optional(),
  MessageStream: z.string().optional(),
});

const error = (ErrorCode, Message, status = 422) => [status, { ErrorCode, Message }];

export function postmark() {
  const apiKey = randomUUID();
  return {
    apiKey,
    path: "/email",
    isSigned: ({ headers }) => headers["x-postmark-server-token"] === apiKey,
    read(call) {
      const given = jsonIn(call, email);
      const headers = headerMap(given.Headers.map(({ Name, Value }) => [Name, Value]));
      return {
        from: mailboxIn(given.From),
        replyTo: mailboxIn(given.ReplyTo),
        to: [mailboxIn(given.To).address],
        subject: given.Subject,
        text: given.TextBody,
        html: given.HtmlBody,
        headers,
        messageId: headers.get("message-id"),
        tags: given.Metadata,
        isTracked: given.TrackLinks !== "None" || given.TrackOpens !== false,
      };
    },
    accept: (id = randomUUID()) => ({
      id,
      answer: [200, { SubmittedAt: new Date().toISOString(), MessageID: id, ErrorCode: 0, Message: "OK" }],
    }),
    reads: (path) => (path === "/server" ? [200, { ID: 1, Name: "Acme" }] : undefined),
    invalid: (message) => error(300, message),
    refusals: {
      auth: error(10, "Request does not contain a valid Server token.", 401),
      sender: error(400, "The 'From' address you supplied is not a Sender Signature on your account."),
      quota: error(405, "Your account has run out of credits."),
      rate: error(429, "Rate limit exceeded.", 429),
      account: error(
        412,
        "While your account is pending approval, all recipients must share the domain of the 'From' address.",
      ),
      recipient: error(300, "Error parsing 'To': Illegal email address."),
      suppressed: error(406, "You tried to send to recipient(s) that have been marked as inactive."),
      error: [500, "Internal Server Error"],
    },
  };
}
