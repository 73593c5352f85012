import { NO_ROOM, NOT_YET } from "../lib/queue/leases.ts";
import type { Services } from "../lib/services.ts";
import { claimWebhooks, renewWebhookLeases, type WebhookClaim } from "../lib/webhooks/claim.ts";
import { MAX_TRIES_AT_ONCE } from "../lib/webhooks/policy.ts";
import { recordWebhookTries, type WebhookTry } from "../lib/webhooks/record-outcome.ts";
import { openEndpoint } from "../lib/webhooks/send.ts";
import { startLeaseLoop } from "./lease-loop.ts";

// An endpoint that refuses at once would otherwise be tried as fast as the processor allows, at mail's cost.
const PAUSE_WHILE_FAILING_MS = 200;

export function startWebhooks(services: Services) {
  const endpoints = new Map(
    services.settings.apps
      .values()
      .flatMap((app) =>
        app.POSTPROOF_WEBHOOK_URL
          ? [[app.name, openEndpoint(app.POSTPROOF_WEBHOOK_URL, app, services.settings)] as const]
          : [],
      ),
  );
  let free = MAX_TRIES_AT_ONCE;
  let faultsInARow = 0;
  let claimedAt = 0;

  return startLeaseLoop<WebhookClaim, WebhookTry>(services, {
    queue: "webhook",
    async claim() {
      if (free === 0) return NO_ROOM;
      const isFailing = faultsInARow >= MAX_TRIES_AT_ONCE;
      if (isFailing && performance.now() < claimedAt + PAUSE_WHILE_FAILING_MS) return NOT_YET;
      claimedAt = performance.now();
      return claimWebhooks(services, free);
    },
    renew: (claims) => renewWebhookLeases(services.db, claims),
    async makeTry(claim) {
      free--;
      const outcome = (await endpoints.get(claim.app)?.send(claim)) ?? {
        fault: "endpoint_unreachable",
        detail: "The app has no webhook URL",
      };
      free++;
      faultsInARow = outcome.fault ? faultsInARow + 1 : 0;
      return { claim, outcome };
    },
    record: (tries) => recordWebhookTries(services, tries),
    close() {
      for (const endpoint of endpoints.values()) endpoint.close();
    },
  });
}
