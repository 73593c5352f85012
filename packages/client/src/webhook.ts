import { Webhook } from "standardwebhooks";
import { WebhookError } from "./errors.ts";
import type { WebhookEvent } from "./types.ts";

type AnyHeaders = Headers | Record<string, string | string[] | undefined>;

/**
 * Checks a webhook's signature and age, and gives its event. `body` is the text exactly as it came.
 * `secret` is Postproof's `POSTPROOF_WEBHOOK_SECRET`. Of a comma list, any one may have signed.
 */
export function verifyWebhook(body: string, headers: AnyHeaders, secret: string | undefined): WebhookEvent {
  const verifiers = secret?.match(/[^\s,]+/g)?.map((one) => new Webhook(one));
  if (!verifiers) throw new TypeError("Give verifyWebhook the value of POSTPROOF_WEBHOOK_SECRET.");
  if (typeof body !== "string") throw new TypeError("Give verifyWebhook the body as text, before parsing.");
  const entries = Symbol.iterator in headers ? [...(headers as Headers)] : Object.entries(headers);
  const plain = Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
  let cause: unknown;
  for (const verifier of verifiers) {
    try {
      return verifier.verify(body, plain) as WebhookEvent;
    } catch (error) {
      cause = error;
    }
  }
  throw new WebhookError(`This webhook is not Postproof's: ${(cause as Error).message}`, { cause });
}
