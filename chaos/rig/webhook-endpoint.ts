import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { freePort, LOOPBACK } from "../../cli/local/ports.ts";
import type { App } from "../checker/history.ts";
import type { Note } from "./recorder.ts";

type Manner = "answers" | "fails" | "hangs";

/** One host app's end of the webhooks. */
export async function startWebhookEndpoint(app: App, note: Note) {
  const secret = `whsec_${randomBytes(24).toString("base64")}`;
  const verifier = new Webhook(secret);
  let manner: Manner = "answers";

  function isSigned(body: string, headers: object) {
    try {
      return Boolean(verifier.verify(body, headers as Record<string, string>));
    } catch {
      return false;
    }
  }

  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (!body) return;
    const { type, data } = JSON.parse(body);
    const id = String(request.headers["webhook-id"]);
    const acknowledged = manner === "answers";
    note({
      is: "webhook",
      app: app.name,
      id,
      type,
      data,
      signed: isSigned(body, request.headers),
      acknowledged,
    });
    if (manner !== "hangs") response.writeHead(acknowledged ? 204 : 500).end();
  });
  const port = await freePort();
  await once(server.listen(port, LOOPBACK), "listening");

  return {
    app,
    url: `http://${LOOPBACK}:${port}/webhook`,
    secret,
    behave(next: Manner) {
      if (manner === "hangs") server.closeAllConnections();
      manner = next;
    },
    async stop() {
      server.close().closeAllConnections();
    },
  };
}
