import { tagsOf } from "../headers.ts";
import {
  headersWithId,
  mailboxField,
  type OpenApi,
  postJson,
  RECIPIENT_REFUSED,
  retry,
  textsOf,
} from "../http/api.ts";
import type { Outcome } from "../outcome.ts";

const BY_ERROR_CODE: Record<string, Outcome> = {
  10: retry("relay_auth"),
  // Maintenance. It comes with a 503, and nothing was sent.
  100: retry("relay_error"),
  400: retry("sender_refused"),
  401: retry("sender_refused"),
  // Out of credits.
  405: retry("relay_quota"),
  406: { kind: "failed", reason: "provider_suppressed" },
  // The account awaits approval, or may not send.
  412: retry("relay_account"),
  413: retry("relay_account"),
  429: retry("relay_rate"),
};

/** The code 300 is for any invalid field, and the words name it. */
function outcomeOfInvalid(message: string): Outcome | undefined {
  if (message.includes("'To'")) return RECIPIENT_REFUSED;
  return /'(From|ReplyTo)'/.test(message) ? retry("sender_refused") : undefined;
}

export const openApi: OpenApi = ({ route, apiKey }) => {
  const headers = { "x-postmark-server-token": apiKey, accept: "application/json" };
  return {
    sendCall: async (mail) =>
      postJson("/email", headers, {
        From: mailboxField(mail.from),
        To: mail.to,
        ReplyTo: mail.replyTo && mailboxField(mail.replyTo),
        Subject: mail.subject,
        TextBody: mail.text,
        HtmlBody: mail.html,
        Headers: Object.entries({ ...headersWithId(mail), "X-PM-KeepID": "true" }).map(([Name, Value]) => ({
          Name,
          Value,
        })),
        Metadata: tagsOf(mail, route),
        TrackLinks: "None",
        TrackOpens: false,
      }),
    readSuccess: (answer) => textsOf(answer, "MessageID").MessageID || undefined,
    readRefusal(answer) {
      const { ErrorCode: code, Message: message } = textsOf(answer, "ErrorCode", "Message");
      return {
        words: code && `ErrorCode ${code}: ${message}`,
        outcome: code === "300" ? outcomeOfInvalid(message) : BY_ERROR_CODE[Number(code)],
      };
    },
    checkCall: async () => ({ method: "GET", path: "/server", headers }),
  };
};
