import { tagsOf } from "../headers.ts";
import {
  headersWithId,
  mailboxField,
  type OpenApi,
  postJson,
  RECIPIENT_REFUSED,
  retry,
  textsOf,
  UNCERTAIN,
} from "../http/api.ts";
import type { HttpAnswer } from "../http/client.ts";
import type { Outcome } from "../outcome.ts";

const BY_NAME = new Map<string, Outcome>([
  ["rate_limit_exceeded", retry("relay_rate")],
  ["daily_quota_exceeded", retry("relay_quota")],
  ["monthly_quota_exceeded", retry("relay_quota")],
  ["invalid_from_address", retry("sender_refused")],
  // An earlier try of this mail has arrived there, and we do not know what came of it.
  ["concurrent_idempotent_requests", UNCERTAIN],
  ["invalid_idempotent_request", UNCERTAIN],
]);

/** The name `validation_error` covers faults of every kind, and the words tell them apart. */
const BY_WORDS: [RegExp, Outcome][] = [
  [/API key/i, retry("relay_auth")],
  [/^Invalid `to` field/, RECIPIENT_REFUSED],
  [/^Invalid `(from|reply_to)` field|domain is not verified/, retry("sender_refused")],
  [/only send testing emails/, retry("relay_account")],
];

function readRefusal(answer: HttpAnswer) {
  const { name, message } = textsOf(answer, "name", "message");
  const byWords = answer.status < 500 ? BY_WORDS.find(([words]) => words.test(message))?.[1] : undefined;
  return { words: name ? `${name}: ${message}` : message, outcome: BY_NAME.get(name) ?? byWords };
}

export const openApi: OpenApi = ({ route, apiKey }) => {
  const headers = { authorization: `Bearer ${apiKey}` };
  return {
    sendCall: async (mail) =>
      postJson(
        "/emails",
        { ...headers, "idempotency-key": mail.outboxId },
        {
          from: mailboxField(mail.from),
          to: [mail.to],
          reply_to: mail.replyTo && mailboxField(mail.replyTo),
          subject: mail.subject,
          text: mail.text,
          html: mail.html,
          headers: headersWithId(mail),
          tags: Object.entries(tagsOf(mail, route)).map(([name, value]) => ({ name, value })),
        },
      ),
    readSuccess: (answer) => textsOf(answer, "id").id || undefined,
    readRefusal,
    checkCall: async () => ({ method: "GET", path: "/domains", headers }),
    // A key that may only send is the right one to have.
    readCheck: (answer) => (textsOf(answer, "name").name === "restricted_api_key" ? "sound" : undefined),
  };
};
