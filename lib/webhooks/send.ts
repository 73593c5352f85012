import type { App } from "../config/apps.ts";
import type { Settings } from "../config/settings.ts";
import { openHttpClient } from "../providers/http/client.ts";
import { standardSigner } from "../providers/standard-signature.ts";
import type { WebhookClaim } from "./claim.ts";

type WebhookFault = "endpoint_error" | "endpoint_redirect" | "endpoint_timeout" | "endpoint_unreachable";

/** `detail` is a status or an error's code, never text from the endpoint, which may quote the body. */
export type WebhookOutcome = { fault?: WebhookFault; detail: string };

function outcomeOfStatus(status: number): WebhookOutcome {
  const detail = `HTTP ${status}`;
  if (status < 300) return { detail };
  return { fault: status < 400 ? "endpoint_redirect" : "endpoint_error", detail };
}

/** The host app's endpoint. */
export function openEndpoint(url: string, app: App, settings: Settings) {
  const sign = standardSigner(app.POSTPROOF_WEBHOOK_SECRET ?? []);
  const client = openHttpClient(url, {
    timeoutSeconds: app.POSTPROOF_WEBHOOK_TIMEOUT_SECONDS,
    proxies: settings.proxies,
  });

  /** Makes one try, and never rejects. */
  async function send({ outboxId, correlationId, event }: WebhookClaim): Promise<WebhookOutcome> {
    const body = Buffer.from(JSON.stringify(event));
    const headers = {
      "content-type": "application/json",
      "x-correlation-id": correlationId,
      ...sign(outboxId, body),
    };
    const answer = await client.call({ method: "POST", headers, body });
    if ("status" in answer) return outcomeOfStatus(answer.status);
    return {
      fault: answer.failure === "timeout" ? "endpoint_timeout" : "endpoint_unreachable",
      detail: answer.detail,
    };
  }

  /** `close` also ends the tries under way. */
  return { send, close: client.close };
}
