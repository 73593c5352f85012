import PostalMime from "postal-mime";
import type { Attempt } from "../../packages/client/src/index.ts";

export type InboxMail = {
  /** The inbox's own ID. */
  id: string;
  to: string[];
  subject: string;
  text: string;
  html: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
};

export type Inbox = {
  url: string;
  /** The copies of one attempt's mail. With `any`, which is quicker in a large inbox, perhaps not all. */
  mailsOf(attempt: Attempt, options?: { any?: boolean }): Promise<InboxMail[]>;
};

type Found = { messages: { ID: string; MessageID: string }[] };

const ATTEMPT_HEADER = "x-postproof-attempt-id";
const RECENT = 50;

async function get(url: string): Promise<Response> {
  const response = await fetch(url, { signal: AbortSignal.timeout(30_000) }).catch((cause) => {
    throw new Error(`The inbox at ${new URL(url).origin} could not be reached. Check MAILPIT_URL.`, {
      cause,
    });
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new Error(`The inbox answered ${response.status} to ${url}. Check MAILPIT_URL.`);
}

/** Reads the message itself, since each inbox decodes addresses and headers in a way of its own. */
async function parseMail(id: string, raw: ArrayBuffer): Promise<InboxMail> {
  const { to = [], subject = "", text = "", html = "", headers } = await PostalMime.parse(raw);
  const valuesOf = (name: string) => headers.filter(({ key }) => key === name).map(({ value }) => value);
  return {
    id,
    to: to.flatMap((entry) => entry.group ?? entry).map(({ address }) => address),
    subject,
    text: text.replaceAll("\r\n", "\n"),
    html,
    headers: Object.fromEntries(headers.map(({ key }) => [key, valuesOf(key).join()])),
  };
}

/** The inbox at `address`, through Mailpit's API, which the built-in inbox speaks too. */
export function openInbox(address: string): Inbox {
  const url = address.replace(/\/+$/, "");
  const read = async (id: string) =>
    parseMail(id, await (await get(`${url}/api/v1/message/${id}/raw`)).arrayBuffer());

  return {
    url,
    async mailsOf(attempt, { any } = {}) {
      // Mailpit cannot search by header. The Message-ID, which holds the outbox row's ID, narrows the field.
      const outboxId = attempt.outbox.id;
      async function among(path: string) {
        const { messages } = (await (await get(`${url}/api/v1/${path}`)).json()) as Found;
        const likely = messages.filter(({ MessageID }) => MessageID.includes(outboxId));
        const mails = await Promise.all(likely.map(({ ID }) => read(ID)));
        return mails.filter((mail) => mail.headers[ATTEMPT_HEADER] === attempt.id);
      }
      // A search reads the whole mailbox; the newest mails come from an index.
      const recent = any ? await among(`messages?limit=${RECENT}`) : [];
      return recent.length > 0 ? recent : among(`search?query=message-id:${outboxId}`);
    },
  };
}
