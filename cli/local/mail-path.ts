import { createTransport } from "nodemailer";
import { startInbox } from "./inbox/start.ts";
import { startRelay } from "./relay.ts";

/** An inbox with the faulty relay in front of it. Mail that enters here never leaves the machine. */
export async function startMailPath(options: Parameters<typeof startInbox>[0]) {
  const inbox = await startInbox(options);
  const onward = createTransport({ url: inbox.smtpUrl, pool: true, maxMessages: Infinity, ignoreTLS: true });
  const relay = await startRelay(async ({ from, to, raw }) => {
    const { response } = await onward.sendMail({ envelope: { from, to }, raw });
    // It holds the inbox's ID of the mail, which becomes the provider's message ID.
    return response.slice("250 ".length);
  });

  async function stop() {
    await relay.stop();
    onward.close();
    await inbox.stop();
  }
  return { inbox, relay, stop };
}
