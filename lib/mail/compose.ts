import { appOf } from "../config/apps.ts";
import type { Route } from "../config/routes.ts";
import type { Settings } from "../config/settings.ts";
import type { OutgoingMail } from "../providers/transport.ts";
import { createRenderer } from "./render.ts";
import type { VerificationMail } from "./verification-mail.ts";

/** Throws an OperatorError for a broken template, so call it once, at start. */
export function createComposer(settings: Settings) {
  const render = createRenderer(settings);

  return {
    compose(mail: VerificationMail, route: Route): OutgoingMail {
      const app = appOf(settings, mail.app);
      const { language, ...content } = render(mail, route);
      return {
        attemptId: mail.attemptId,
        outboxId: mail.outboxId,
        messageId: `<${mail.outboxId}@${app.MAIL_FROM.domain}>`,
        requestedAt: mail.requestedAt,
        from: app.MAIL_FROM,
        replyTo: app.POSTPROOF_REPLY_TO,
        to: mail.to,
        ...content,
        headers: {
          "Content-Language": language,
          "Auto-Submitted": "auto-generated",
          "X-Auto-Response-Suppress": "OOF, AutoReply",
          // Gmail keeps mails with different values out of one thread.
          "X-Entity-Ref-ID": mail.outboxId,
          "X-Correlation-ID": mail.correlationId.replace(/[\r\n]+/g, " "),
          "X-Postproof-Attempt-ID": mail.attemptId,
          "X-Postproof-Route": route.name,
        },
      };
    },
  };
}
