import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import PostalMime from "postal-mime";
import { listen } from "../../../lib/http/listen.ts";
import { LOOPBACK } from "../ports.ts";
import { identityOf, startRelay } from "../relay.ts";
import { mailpitApi } from "./api.ts";
import { inboxPages } from "./pages.ts";
import type { InboxProgram } from "./program.ts";
import { mailboxesOf, openMailStore } from "./store.ts";

/** As Mailpit does, it names in a header the recipients that only the envelope has. */
async function bccHeader(recipients: string[], raw: Buffer) {
  const { to = [], cc = [], bcc = [] } = await PostalMime.parse(raw);
  const named = mailboxesOf([...to, ...cc, ...bcc]).map(({ Address }) => identityOf(Address));
  const hidden = recipients.filter((recipient) => !named.includes(identityOf(recipient)));
  return hidden.length > 0 ? `Bcc: ${hidden.join(", ")}\r\n` : "";
}

/** The inbox of a machine without Mailpit. It runs in this process, and needs no download. */
export const builtInInbox: InboxProgram = {
  name: "the built-in inbox",
  async start(folder, httpPort) {
    const store = await openMailStore(folder);
    const app = new Hono().route("/api/v1", mailpitApi(store)).route("/", inboxPages(store));
    const web = await listen(
      LOOPBACK,
      httpPort,
      getRequestListener(app.fetch, { overrideGlobalObjects: false }),
    );
    const smtp = await startRelay(async ({ from, to, raw }) => {
      // The two headers that a final server adds.
      const trace = `Return-Path: <${from}>\r\nReceived: by localhost (Postproof); ${new Date().toUTCString()}\r\n`;
      return `2.0.0 Ok: queued as ${await store.add(Buffer.concat([Buffer.from(trace + (await bccHeader(to, raw))), raw]))}`;
    });

    async function stop() {
      await smtp.stop();
      await web.stop();
    }
    return { smtpUrl: smtp.url, stop };
  },
};
