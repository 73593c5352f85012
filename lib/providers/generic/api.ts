import { mailboxField, type OpenApi, postJson, retry, textsOf } from "../http/api.ts";
import type { Outcome } from "../outcome.ts";
import { standardSigner } from "../standard-signature.ts";

const BY_STATUS: Record<number, Outcome> = {
  401: retry("relay_auth"),
  403: retry("relay_auth"),
  422: { kind: "failed", reason: "message_refused" },
  429: retry("relay_rate"),
};

export const openApi: OpenApi = ({ apiKey }) => {
  const sign = standardSigner([apiKey]);
  return {
    async sendCall(mail) {
      const now = new Date();
      const call = postJson(
        undefined,
        {},
        {
          type: "mail.send",
          timestamp: now.toISOString(),
          data: {
            attempt_id: mail.attemptId,
            message_id: mail.messageId,
            from: mailboxField(mail.from),
            to: mail.to,
            subject: mail.subject,
            text: mail.text,
            html: mail.html,
            headers: { ...(mail.replyTo && { "Reply-To": mailboxField(mail.replyTo) }), ...mail.headers },
          },
        },
      );
      return { ...call, headers: { ...call.headers, ...sign(mail.outboxId, call.body, now) } };
    },
    readSuccess: (answer) => textsOf(answer, "id").id || { kind: "sent" },
    // Its words are not kept: an endpoint's error may quote the whole mail.
    readRefusal: ({ status }) => ({ words: "", outcome: BY_STATUS[status] ?? retry("relay_error") }),
  };
};
