// Holds the built-in mail to Mailpit's HTML check, which scores markup by its support in mail clients.

import { createTransport } from "nodemailer";
import { startInbox } from "../cli/local/inbox/start.ts";
import { readSettings } from "../lib/config/settings.ts";
import { METHODS } from "../lib/contract/states.ts";
import { createComposer } from "../lib/mail/compose.ts";
import { sampleMail } from "../lib/mail/sample-mail.ts";
import { createMessageWriter } from "../lib/providers/message.ts";

const LEAST_PERCENT = 90;

await using running = new AsyncDisposableStack();
const inbox = running.adopt(await startInbox(), async (started) => void (await started.stop()));
if (inbox.name !== "Mailpit") throw new Error("This check needs `mailpit` on PATH.");

for (const logo of [undefined, "logo.png"]) {
  const settings = readSettings({
    DATABASE_URL: "postgres://",
    SMTP_URL: inbox.smtpUrl,
    MAIL_FROM: "Acme <verify@acme.example>",
    PUBLIC_URL: "https://verify.acme.example",
    POSTPROOF_SECRET: "a secret that only this check ever uses",
    POSTPROOF_TRUSTED_PROXIES: "none",
    POSTPROOF_SUPPORT_CONTACT: "help@acme.example",
    POSTPROOF_LOGO_FILE: logo,
  });
  const [route] = settings.routes;
  for (const method of METHODS) {
    const mail = sampleMail(method, "en");
    const raw = await createMessageWriter(route, settings)(createComposer(settings).compose(mail, route));
    const envelope = { from: settings.defaultApp.MAIL_FROM.address, to: mail.to };
    await createTransport(inbox.smtpUrl).sendMail({ envelope, raw });
    const { Total } = await (await fetch(`${inbox.url}/api/v1/message/latest/html-check`)).json();
    console.log(
      `method ${method}, ${logo ? "with" : "without"} a logo: ${Total.Supported.toFixed(1)}% supported`,
    );
    if (Total.Supported < LEAST_PERCENT) process.exitCode = 1;
  }
}
