import { randomBytes } from "node:crypto";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished } from "vitest";
import { listen } from "../../lib/http/listen.ts";
import { systemForTest } from "./system.ts";

export const newSigningSecret = () => `whsec_${randomBytes(32).toString("base64")}`;

/** A host app's webhook endpoint. Replace `answer` to make it misbehave. */
export async function startHostApp(port = 0) {
  const secret = newSigningSecret();
  const open = new Set();
  const app = {
    secret,
    calls: [],
    answer: (response) => response.writeHead(204).end(),
    /** What has come, each checked by the `standardwebhooks` library. */
    events: () => app.calls.map(({ body, headers }) => new Webhook(secret).verify(body, headers)),
    /** Waits for the `number`th call. */
    async event(number = 1) {
      await expect.poll(() => app.calls.length).toBeGreaterThanOrEqual(number);
      return app.events()[number - 1];
    },
  };
  const server = await listen("127.0.0.1", port, async (request, response) => {
    open.add(response);
    app.calls.push({ url: request.url, headers: request.headers, body: await text(request) });
    app.answer(response);
  });
  onTestFinished(() => {
    for (const response of open) response.destroy();
    return server.stop();
  });
  return Object.assign(app, { url: `http://127.0.0.1:${server.port}/webhooks` });
}

/** A system whose webhooks go to a host app of its own. */
export async function systemWithHostApp(settings = {}, options = undefined) {
  const app = await startHostApp();
  const system = await systemForTest(
    { POSTPROOF_WEBHOOK_URL: app.url, POSTPROOF_WEBHOOK_SECRET: app.secret, ...settings },
    options,
  );
  const webhookTypes = async () =>
    (await system.sql("select type from postproof.webhook_outbox order by created_at")).map(
      (row) => row.type,
    );
  return { app, system, webhookTypes };
}
