import { firstAppOf } from "../../config/apps.ts";
import { tagsOf } from "../headers.ts";
import { type OpenApi, RECIPIENT_REFUSED, retry, textsOf } from "../http/api.ts";
import type { HttpAnswer, HttpCall } from "../http/client.ts";
import type { Outcome } from "../outcome.ts";

function readRefusal(answer: HttpAnswer): { words: string; outcome?: Outcome } {
  const words = textsOf(answer, "message").message;
  if (answer.status >= 500) return { words };
  if (/^'?to'? parameter is not a valid address/i.test(words)) return { words, outcome: RECIPIENT_REFUSED };
  if (/^'?from'? parameter|^domain not found/i.test(words))
    return { words, outcome: retry("sender_refused") };
  // A sandbox domain or a free account, which may send only to addresses on a list.
  return { words, outcome: /for test purposes only/i.test(words) ? retry("relay_account") : undefined };
}

export const openApi: OpenApi = ({ route, settings, apiKey, writeMessage }) => {
  const authorization = `Basic ${Buffer.from(`api:${apiKey}`).toString("base64")}`;

  async function post(
    senderDomain: string,
    fields: Record<string, string>,
    message?: Buffer,
  ): Promise<HttpCall> {
    const path = `/v3/${route.POSTPROOF_MAILGUN_DOMAIN ?? senderDomain}/messages.mime`;
    const form = new FormData();
    for (const [name, value] of Object.entries(fields)) form.set(name, value);
    if (message)
      form.set("message", new Blob([new Uint8Array(message)], { type: "message/rfc822" }), "message.mime");
    const encoded = new Response(form);
    const headers = { authorization, "content-type": encoded.headers.get("content-type") ?? "" };
    return { method: "POST", path, headers, body: Buffer.from(await encoded.arrayBuffer()) };
  }

  return {
    async sendCall(mail) {
      const variables = Object.entries(tagsOf(mail, route)).map(([name, value]) => [`v:${name}`, value]);
      const untracked = { "o:tracking": "no", "o:tracking-clicks": "no", "o:tracking-opens": "no" };
      return post(
        mail.from.domain,
        { to: mail.to, ...untracked, ...Object.fromEntries(variables) },
        await writeMessage(mail),
      );
    },
    // Its reports give the ID without the angle brackets.
    readSuccess: (answer) => textsOf(answer, "id").id.replace(/^<|>$/g, "") || undefined,
    readRefusal,
    // A sending key may make no other call. Key and domain are checked before the recipient and message are missed.
    checkCall: () => post(firstAppOf(settings, route).MAIL_FROM.domain, { "o:tracking": "no" }),
    readCheck(answer) {
      const { words } = readRefusal(answer);
      if (answer.status === 404) return retry("sender_refused", `HTTP 404 ${words}`.trim());
      return answer.status === 400 ? "sound" : undefined;
    },
  };
};
