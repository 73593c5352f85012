import { firstAppOf } from "../../config/apps.ts";
import type { SmtpRoute } from "../../config/routes.ts";
import type { Settings } from "../../config/settings.ts";
import type { MailProvider } from "../../contract/states.ts";
import type { SmtpHeaders } from "../headers.ts";
import { createSecretHider } from "../hide-secrets.ts";
import { mailgunHeaders } from "../mailgun/smtp-headers.ts";
import { createMessageWriter } from "../message.ts";
import type { Outcome } from "../outcome.ts";
import { postmarkHeaders } from "../postmark/smtp-headers.ts";
import { resendHeaders } from "../resend/smtp-headers.ts";
import { sendgridHeaders } from "../sendgrid/smtp-headers.ts";
import { sesHeaders } from "../ses/smtp-headers.ts";
import { isRefusalOfUs, STOPPED, type Transport, type TryControl, WITHHOLD } from "../transport.ts";
import { openPool } from "./pool.ts";
import { openSessionOptions } from "./session-options.ts";
import { type Envelope, tryToSend } from "./try.ts";

const HEADERS: Record<MailProvider, SmtpHeaders> = {
  ses: sesHeaders,
  postmark: postmarkHeaders,
  sendgrid: sendgridHeaders,
  mailgun: mailgunHeaders,
  resend: resendHeaders,
  generic: () => ({}),
};

export function openSmtpTransport(route: SmtpRoute, settings: Settings) {
  const seconds = route.POSTPROOF_SMTP_TIMEOUT_SECONDS;
  const headersOf = HEADERS[route.POSTPROOF_MAIL_PROVIDER ?? "generic"];
  const writeMessage = createMessageWriter(route, settings);
  const hideSecrets = createSecretHider(route);
  const options = openSessionOptions(route, settings);
  const pool = openPool(options, route.POSTPROOF_SMTP_CONNECTIONS, seconds);

  const send = (envelope: Envelope, control: TryControl): Promise<Outcome> =>
    tryToSend(pool, envelope, control, seconds).then(hideSecrets);

  /** Begins a mail to the sender's own address, which need not have a mailbox, and hangs up before its first byte. */
  async function inspect() {
    const { address } = firstAppOf(settings, route).MAIL_FROM;
    const outcome = await send({ from: address, to: address, message: Buffer.alloc(0) }, WITHHOLD);
    return { outcome, session: pool.newest() };
  }

  const transport: Transport = {
    async send(mail, control) {
      const message = await writeMessage(mail, headersOf(mail, route));
      return send({ from: mail.from.address, to: mail.to, message }, control);
    },
    async check() {
      const { outcome } = await inspect();
      return isRefusalOfUs(outcome) ? outcome : undefined;
    },
    get connections() {
      return pool.size();
    },
    close() {
      pool.close(STOPPED);
      options.close();
    },
  };
  return Object.assign(transport, { inspect });
}
