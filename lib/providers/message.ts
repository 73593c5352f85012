import type { Route } from "../config/routes.ts";
import type { Settings } from "../config/settings.ts";
import { createSigner } from "./dkim.ts";
import { alternativeMessage, dateText, headerText, mailboxText } from "./mime.ts";
import type { OutgoingMail } from "./transport.ts";

/** Writes a mail as one MIME message, signed where the route has a DKIM key. Throws an OperatorError for a bad key. */
export function createMessageWriter(route: Route, settings: Settings) {
  const sign = createSigner(route, settings);

  return async (mail: OutgoingMail, providerHeaders?: Record<string, string>): Promise<Buffer> => {
    const headers = {
      From: mailboxText(mail.from),
      To: mail.to,
      ...(mail.replyTo && { "Reply-To": mailboxText(mail.replyTo) }),
      Subject: headerText(mail.subject),
      Date: dateText(new Date()),
      "Message-ID": mail.messageId,
      ...mail.headers,
      ...providerHeaders,
    };
    const message = alternativeMessage(headers, `=_${mail.outboxId}`, mail);
    return sign ? sign(message, mail.from.domain) : message;
  };
}

export type MessageWriter = ReturnType<typeof createMessageWriter>;
