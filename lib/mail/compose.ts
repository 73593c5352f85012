import type { Settings } from "../config/settings.ts";
import { providerHeaders } from "../providers/headers.ts";
import { createSigner } from "./dkim.ts";
import { alternativeMessage, dateText, headerText, mailboxText } from "./mime.ts";
import { createRenderer } from "./render.ts";
import type { VerificationMail } from "./verification-mail.ts";

/** Throws an OperatorError for a broken template or DKIM key, so call it once, at start. */
export function createComposer(settings: Settings) {
  const render = createRenderer(settings);
  const sign = createSigner(settings);
  const from = mailboxText(settings.MAIL_FROM);
  const replyTo = settings.POSTPROOF_REPLY_TO && { "Reply-To": mailboxText(settings.POSTPROOF_REPLY_TO) };

  return {
    /** The whole message, ready for DATA. */
    async compose(mail: VerificationMail): Promise<Buffer> {
      const content = render(mail);
      const headers = {
        From: from,
        To: mail.to,
        ...replyTo,
        Subject: headerText(content.subject),
        Date: dateText(new Date()),
        "Message-ID": `<${mail.outboxId}@${settings.MAIL_FROM.domain}>`,
        "Content-Language": content.language,
        "Auto-Submitted": "auto-generated",
        "X-Auto-Response-Suppress": "OOF, AutoReply",
        // Gmail keeps mails with different values out of one thread.
        "X-Entity-Ref-ID": mail.outboxId,
        "X-Correlation-ID": mail.correlationId,
        "X-Postproof-Attempt-ID": mail.attemptId,
        ...providerHeaders(settings, mail),
      };
      const message = alternativeMessage(headers, `=_${mail.outboxId}`, content);
      return sign ? sign(message) : message;
    },
  };
}
