import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { faultSchema, outageSchema } from "../../lib/testing/faults.ts";
import { freePort, LOOPBACK } from "./ports.ts";
import type { Relay } from "./relay.ts";

const MAX_BODY_BYTES = 4096;

export type Controls = {
  apiKey: string;
  /** Absent when mail goes to a given SMTP_URL. */
  relay: Relay | undefined;
  expire(attemptId: string): Promise<void>;
};

async function perform(request: IncomingMessage, controls: Controls) {
  if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES)) {
    throw new Error(`Send a JSON body of at most ${MAX_BODY_BYTES} bytes.`);
  }
  const body = await json(request);
  if (request.url === "/expire")
    return controls.expire(z.object({ attempt_id: z.guid() }).parse(body).attempt_id);

  const { relay } = controls;
  if (!relay) throw new Error("SMTP_URL is set, so mail does not pass through the local relay.");
  if (request.url === "/outage") {
    return relay.setOutage(z.object({ outage: outageSchema.optional() }).parse(body).outage);
  }
  if (request.url !== "/fault") throw new Error("The actions are /fault, /outage and /expire.");
  const { recipient, fault } = z.object({ recipient: z.string(), fault: faultSchema.optional() }).parse(body);
  relay.setFault(recipient, fault);
}

/** The port through which tests bend the local stack. No production process has one. */
export async function startControl(controls: Controls) {
  const server = createServer((request, response) => {
    if (request.headers.authorization !== `Bearer ${controls.apiKey}`) {
      response.writeHead(401).end("Send the stack's POSTPROOF_API_KEY.");
      return;
    }
    perform(request, controls).then(
      () => response.writeHead(204).end(),
      (error) =>
        response.writeHead(400).end(error instanceof z.ZodError ? z.prettifyError(error) : error.message),
    );
  });
  const port = await freePort();
  await once(server.listen(port, LOOPBACK), "listening");
  return { url: `http://${LOOPBACK}:${port}`, stop: () => server.close().closeAllConnections() };
}
