import { ATTEMPT_HEADER, getJson, type Inbox, type InboxMail } from "./inbox.ts";

type Found = { messages: { ID: string; MessageID: string }[] };
type Message = { To: { Address: string }[]; Subject: string; Text: string; HTML: string };

const RECENT = 50;

export function mailpit(url: string): Inbox {
  async function read(id: string): Promise<InboxMail> {
    const [message, headers] = await Promise.all([
      getJson<Message>(`${url}/api/v1/message/${id}`),
      getJson<Record<string, string[]>>(`${url}/api/v1/message/${id}/headers`),
    ]);
    return {
      id,
      to: message.To.map(({ Address }) => Address),
      subject: message.Subject,
      text: message.Text.replaceAll("\r\n", "\n"),
      html: message.HTML,
      headers: Object.fromEntries(
        Object.entries(headers).map(([name, all]) => [name.toLowerCase(), all.join()]),
      ),
    };
  }

  return {
    url,
    async mailsOf(attempt, { any } = {}) {
      // Mailpit cannot search by header. The Message-ID, which holds the outbox row's ID, narrows the field.
      const outboxId = attempt.outbox.id;
      async function among(path: string) {
        const { messages } = await getJson<Found>(`${url}/api/v1/${path}`);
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
