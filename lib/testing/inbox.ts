import { domainToASCII } from "node:url";
import PostalMime from "postal-mime";
import type { Attempt } from "../../packages/client/src/index.ts";
import { linksAndCodes } from "./links-and-codes.ts";

export type InboxMail = {
  /** The inbox's own ID. */
  id: string;
  to: string[];
  subject: string;
  text: string;
  html: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  /** In the mail's order, each once. */
  links: string[];
  /** What looks like a one-time code, those of six digits first. */
  codes: string[];
};

export type Inbox = {
  url: string;
  /** The copies of one attempt's mail. With `any`, which is quicker in a large inbox, perhaps not all. */
  mailsOf(attempt: Attempt, options?: { any?: boolean }): Promise<InboxMail[]>;
  /** Mail of any sender with this address in To, Cc or Bcc, oldest first. It looks at the address's newest 200. */
  mailsTo(address: string, options?: { since?: Date | undefined }): Promise<InboxMail[]>;
};

type Summary = Record<"ID" | "MessageID" | "Created", string> &
  Record<"To" | "Cc" | "Bcc", { Address: string }[] | null>;

const ATTEMPT_HEADER = "x-postproof-attempt-id";
const RECENT = 50;
const MOST_PER_ADDRESS = 200;

const identityOf = (address: string) =>
  address
    .trim()
    .toLowerCase()
    .replace(/[^@]*$/, (domain) => domainToASCII(domain));

/** `fetch` refuses a URL with a password, and no message may show one. */
function withoutPassword(address: string) {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new Error("MAILPIT_URL must be a URL that starts with http:// or https://.");
  }
  const { origin, pathname, username, password } = new URL(address);
  const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const headers = new Headers(username ? { authorization: `Basic ${credentials}` } : {});
  return { url: origin + pathname.replace(/\/+$/, ""), headers };
}

async function get(url: string, headers: Headers): Promise<Response> {
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(30_000) }).catch((cause) => {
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
    ...linksAndCodes({ subject, text, html }),
  };
}

/** The inbox at `address`, through Mailpit's API, which the built-in inbox speaks too. */
export function openInbox(address: string): Inbox {
  const { url, headers } = withoutPassword(address);
  const ask = (path: string) => get(`${url}/api/v1/${path}`, headers);
  const list = async (path: string) => ((await (await ask(path)).json()) as { messages: Summary[] }).messages;
  const known = new Map<string, InboxMail>();

  /** A mail never changes, so a wait reads it once. */
  async function read(id: string) {
    const mail = known.get(id) ?? (await parseMail(id, await (await ask(`message/${id}/raw`)).arrayBuffer()));
    known.set(id, mail);
    return mail;
  }

  return {
    url,
    async mailsOf(attempt, { any } = {}) {
      // Mailpit cannot search by header. The Message-ID, which holds the outbox row's ID, narrows the field.
      const outboxId = attempt.outbox.id;
      async function among(path: string) {
        const likely = (await list(path)).filter(({ MessageID }) => MessageID.includes(outboxId));
        const mails = await Promise.all(likely.map(({ ID }) => read(ID)));
        return mails.filter((mail) => mail.headers[ATTEMPT_HEADER] === attempt.id);
      }
      // A search reads the whole mailbox; the newest mails come from an index.
      const recent = any ? await among(`messages?limit=${RECENT}`) : [];
      return recent.length > 0 ? recent : among(`search?query=message-id:${outboxId}`);
    },

    async mailsTo(address, { since } = {}) {
      const wanted = identityOf(address);
      // The search is by substring, and a domain has two spellings, so it only narrows the field.
      const query = encodeURIComponent(`addressed:${wanted.replace(/[^@]*$/, "")}`);
      const found = (await list(`search?query=${query}&limit=${MOST_PER_ADDRESS}`)).filter(
        ({ To, Cc, Bcc, Created }) =>
          [To, Cc, Bcc].flat().some((recipient) => recipient && identityOf(recipient.Address) === wanted) &&
          (!since || new Date(Created) >= since),
      );
      return Promise.all(found.reverse().map(({ ID }) => read(ID)));
    },
  };
}
