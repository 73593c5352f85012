import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { listen } from "../../../lib/http/listen.ts";
import { LOOPBACK } from "../ports.ts";
import { startRelay } from "../relay.ts";
import { mailpitApi } from "./api.ts";
import { inboxPages } from "./pages.ts";
import type { InboxProgram } from "./program.ts";
import { openMailStore } from "./store.ts";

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
    const smtp = await startRelay(async ({ from, raw }) => {
      // The two headers that a final server adds.
      const trace = `Return-Path: <${from}>\r\nReceived: by localhost (Postproof); ${new Date().toUTCString()}\r\n`;
      return `2.0.0 Ok: queued as ${await store.add(Buffer.concat([Buffer.from(trace), raw]))}`;
    });

    async function stop() {
      await smtp.stop();
      await web.stop();
    }
    return { smtpUrl: smtp.url, stop };
  },
};
