import { ATTEMPT_HEADER, getJson, type Inbox, type InboxMail } from "./inbox.ts";

type Email = Pick<InboxMail, "id" | "subject" | "text" | "html" | "headers"> & { to: { address: string }[] };

export function maildev(url: string): Inbox {
  return {
    url,
    async mailsOf(attempt) {
      const emails = await getJson<Email[]>(`${url}/api/email?headers.${ATTEMPT_HEADER}=${attempt.id}`);
      return emails.map(({ id, to, subject, text, html, headers }) => {
        return { id, to: to.map(({ address }) => address), subject, text, html, headers };
      });
    },
  };
}
