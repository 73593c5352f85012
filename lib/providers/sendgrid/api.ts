import { z } from "zod";
import { tagsOf } from "../headers.ts";
import { headersWithId, type OpenApi, postJson, RECIPIENT_REFUSED, retry } from "../http/api.ts";
import { jsonOf } from "../http/client.ts";
import type { Outcome } from "../outcome.ts";
import type { OutgoingMail } from "../transport.ts";

const refusal = z.object({
  errors: z.array(z.object({ message: z.string().catch(""), field: z.string().catch("") })),
});

const mailbox = ({ name, address }: OutgoingMail["from"]) => ({ email: address, name: name || undefined });

const OFF = { enable: false };

function outcomeOfErrors(status: number, errors: z.output<typeof refusal>["errors"]): Outcome | undefined {
  if (status >= 500 || errors.length === 0) return undefined;
  if (errors.some(({ field }) => /^(from|reply_to)\b/.test(field))) return retry("sender_refused");
  if (errors.every(({ field }) => /^personalizations\.\d+\.to\b/.test(field))) return RECIPIENT_REFUSED;
  // These come as a 401 or a 403, as a wrong key does.
  return errors.some(({ message }) => /credits|messaging limits/i.test(message))
    ? retry("relay_quota")
    : undefined;
}

export const openApi: OpenApi = ({ route, apiKey }) => {
  const headers = { authorization: `Bearer ${apiKey}` };
  return {
    sendCall: async (mail) =>
      postJson("/v3/mail/send", headers, {
        personalizations: [{ to: [{ email: mail.to }] }],
        from: mailbox(mail.from),
        reply_to: mail.replyTo && mailbox(mail.replyTo),
        subject: mail.subject,
        content: [
          { type: "text/plain", value: mail.text },
          { type: "text/html", value: mail.html },
        ],
        headers: headersWithId(mail),
        custom_args: tagsOf(mail, route),
        tracking_settings: {
          click_tracking: { ...OFF, enable_text: false },
          open_tracking: OFF,
          subscription_tracking: OFF,
          ganalytics: OFF,
        },
      }),
    readSuccess: ({ status, headers }) =>
      [headers["x-message-id"]].flat()[0] || (status === 202 ? { kind: "sent" } : undefined),
    readRefusal(answer) {
      const errors = refusal.safeParse(jsonOf(answer)).data?.errors ?? [];
      return {
        words: errors.map(({ message }) => message).join(" "),
        outcome: outcomeOfErrors(answer.status, errors),
      };
    },
    checkCall: async () => ({ method: "GET", path: "/v3/scopes", headers }),
    readCheck(answer) {
      const scopes = z.object({ scopes: z.array(z.string()) }).safeParse(jsonOf(answer)).data?.scopes;
      return scopes?.includes("mail.send") === false
        ? retry("relay_auth", "The key lacks the permission Mail Send")
        : undefined;
    },
  };
};
