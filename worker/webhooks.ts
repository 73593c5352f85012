import { describeError } from "../lib/base/redact.ts";
import { within } from "../lib/base/unavailable.ts";
import { createBatcher } from "../lib/db/batcher.ts";
import { repeat, type Stoppable } from "../lib/queue/repeat.ts";
import type { Services } from "../lib/services.ts";
import { claimWebhooks, type WebhookClaim } from "../lib/webhooks/claim.ts";
import { MAX_TRIES_AT_ONCE } from "../lib/webhooks/policy.ts";
import { recordWebhookTries, type WebhookTry } from "../lib/webhooks/record-outcome.ts";
import { openEndpoint } from "../lib/webhooks/send.ts";

const POLL_MS = 200;
// A try that is cut off is recorded and repeated.
const FINISH_MS = 5000;

/** Claims due webhooks as places come free, sends them, and records how each try ended. */
export function startWebhooks(services: Services, url: string): Stoppable {
  const endpoint = openEndpoint(url, services.settings);
  const record = createBatcher((set: WebhookTry[]) => recordWebhookTries(services, set));
  const sending = new Set<Promise<unknown>>();
  const inHand = new Set<Promise<unknown>>();
  let faultsInARow = 0;

  async function deliver(claim: WebhookClaim) {
    const sent = endpoint.send(claim);
    sending.add(sent);
    const outcome = await sent.finally(() => sending.delete(sent));
    faultsInARow = outcome.fault ? faultsInARow + 1 : 0;
    await record({ claim, outcome });
  }

  const claiming = repeat(services.log, "claiming webhooks", POLL_MS, async () => {
    if (sending.size === MAX_TRIES_AT_ONCE) await within(POLL_MS, Promise.race(sending)).catch(() => {});
    const free = MAX_TRIES_AT_ONCE - sending.size;
    if (free === 0) return true;
    const claims = await claimWebhooks(services, free);
    for (const claim of claims) {
      // Its lease runs out, and the webhook is sent again.
      const delivery = deliver(claim)
        .catch((error) => {
          const facts = { attempt_id: claim.attempt.id, error: describeError(error) };
          services.log.error(facts, "recording a webhook's try failed");
        })
        .finally(() => inHand.delete(delivery));
      inHand.add(delivery);
    }
    // An endpoint that refuses at once would otherwise be tried as fast as the processor allows, at mail's cost.
    return claims.length === free && faultsInARow < MAX_TRIES_AT_ONCE;
  });

  return {
    async stop() {
      await claiming.stop();
      await within(FINISH_MS, Promise.all(inHand)).catch(() => {});
      endpoint.close();
      await Promise.all(inHand);
    },
  };
}
