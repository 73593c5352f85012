import { ChainError } from "./chain-error.ts";
import type { Inbox, InboxMail } from "./inbox.ts";
import { poll } from "./poll.ts";

/** A part of the subject, a pattern for it, or a test of the whole mail. */
export type MailMatch = string | RegExp | ((mail: InboxMail) => unknown);

function matches(mail: InboxMail, match: MailMatch) {
  if (typeof match === "function") return match(mail);
  return typeof match === "string" ? mail.subject.includes(match) : mail.subject.search(match) >= 0;
}

// A subject can hold a code, and the message goes into reports.
const listed = (mails: InboxMail[]) =>
  mails.map(({ subject }) => JSON.stringify(subject.replace(/\d/g, "#"))).join(", ");

/** Watches the inbox for mail of any sender, and gives each mail once for each of its recipients. */
export function watchInbox(inbox: Inbox, timeoutMs: number) {
  const given = new Set<string>();
  const nameOf = (mail: InboxMail, recipient: string) => `${mail.id} ${recipient.toLowerCase()}`;

  function markGiven<Mail extends InboxMail>(mail: Mail, recipients = mail.to) {
    for (const recipient of recipients) given.add(nameOf(mail, recipient));
    return mail;
  }

  const waitFor = (match: MailMatch, recipient: string, since: Date | undefined, hasFault: () => boolean) =>
    poll(timeoutMs, async (last) => {
      const mails = await inbox.mailsTo(recipient, { since });
      for (const mail of mails) {
        if ((await matches(mail, match)) && !given.has(nameOf(mail, recipient)))
          return markGiven(mail, [recipient]);
      }
      if (!last) return undefined;
      const explanation = [
        `No new mail that matches ${typeof match === "string" ? JSON.stringify(match) : match} reached the inbox within ${timeoutMs} ms.`,
        mails.length > 0
          ? `The address has: ${listed(mails)}.`
          : `Check that the app's mail leads to the inbox at ${inbox.url}, as POSTPROOF_TEST_SMTP_URL does.`,
        ...(hasFault() ? ["The test has set a fault, which strikes the app's own mail too."] : []),
      ];
      throw new ChainError("no-mail", explanation.join(" "));
    });

  return { waitFor, markGiven };
}
