import http from "node:http";
import https from "node:https";
import { Webhook } from "standardwebhooks";
import type { Settings } from "../config/settings.ts";
import type { WebhookClaim } from "./claim.ts";

type WebhookFault = "endpoint_error" | "endpoint_redirect" | "endpoint_timeout" | "endpoint_unreachable";

/** `detail` is a status or an error's code, never text from the endpoint, which may quote the body. */
export type WebhookOutcome = { fault?: WebhookFault; detail: string };

// Under the five seconds after which many servers drop an idle connection.
const MAX_IDLE_MS = 2000;
// An answer is read only to keep its connection.
const MAX_ANSWER_BYTES = 64 * 1024;

function outcomeOfStatus(status = 0): WebhookOutcome {
  const detail = `HTTP ${status}`;
  if (status >= 200 && status < 300) return { detail };
  return { fault: status >= 300 && status < 400 ? "endpoint_redirect" : "endpoint_error", detail };
}

/** The host app's endpoint. `node:http` follows no redirect, and sends a password in the URL as HTTP Basic. */
export function openEndpoint(url: string, settings: Settings) {
  const signers = (settings.POSTPROOF_WEBHOOK_SECRET ?? []).map((secret) => new Webhook(secret));
  const seconds = settings.POSTPROOF_WEBHOOK_TIMEOUT_SECONDS;
  const transport = url.startsWith("https:") ? https : http;
  const agent = new transport.Agent({ keepAlive: true, timeout: MAX_IDLE_MS });

  /** Makes one try, and never rejects. */
  function send({ outboxId: webhookId, correlationId, event }: WebhookClaim): Promise<WebhookOutcome> {
    const body = Buffer.from(JSON.stringify(event));
    const now = new Date();
    const headers = {
      "content-type": "application/json",
      "user-agent": "Postproof",
      "x-correlation-id": correlationId,
      "webhook-id": webhookId,
      "webhook-timestamp": Math.floor(now.getTime() / 1000),
      "webhook-signature": signers.map((signer) => signer.sign(webhookId, now, body)).join(" "),
    };
    return new Promise((resolve) => {
      let outcome: WebhookOutcome | undefined;
      const request = transport.request(url, { method: "POST", agent, headers }, (response) => {
        outcome = outcomeOfStatus(response.statusCode);
        let bytes = 0;
        response.on("data", (chunk) => {
          bytes += chunk.length;
          if (bytes > MAX_ANSWER_BYTES) request.destroy();
        });
      });
      const deadline = setTimeout(() => {
        outcome ??= { fault: "endpoint_timeout", detail: `No answer in ${seconds} s` };
        request.destroy();
      }, seconds * 1000);
      request.on("error", ({ code }: NodeJS.ErrnoException) => {
        outcome ??= { fault: "endpoint_unreachable", detail: code ?? "The connection failed" };
      });
      request.on("close", () => {
        clearTimeout(deadline);
        resolve(outcome ?? { fault: "endpoint_unreachable", detail: "The connection was closed" });
      });
      request.end(body);
    });
  }

  /** `close` also ends the tries under way. */
  return { send, close: () => agent.destroy() };
}
