import type { App } from "../lib/config/apps.ts";
import { NO_ROOM, NOT_YET, NOTHING_DUE } from "../lib/queue/leases.ts";
import { takeTurns } from "../lib/queue/turns.ts";
import type { Services } from "../lib/services.ts";
import { claimWebhooks, renewWebhookLeases, type WebhookClaim } from "../lib/webhooks/claim.ts";
import { MAX_TRIES_AT_ONCE } from "../lib/webhooks/policy.ts";
import { recordWebhookTries, type WebhookTry } from "../lib/webhooks/record-outcome.ts";
import { openEndpoint } from "../lib/webhooks/send.ts";
import { startLeaseLoop } from "./lease-loop.ts";

// An endpoint that refuses at once would otherwise be tried as fast as the processor allows, at mail's cost.
const PAUSE_WHILE_FAILING_MS = 200;

/** One app's endpoint, with places of its own, so that one that is dead takes none of another's. */
function openDispatcher(services: Services, app: App, url: string) {
  const endpoint = openEndpoint(url, app, services.settings);
  let free = MAX_TRIES_AT_ONCE;
  let faultsInARow = 0;
  let claimedAt = 0;

  return {
    async claim() {
      if (free === 0) return NO_ROOM;
      const isFailing = faultsInARow >= MAX_TRIES_AT_ONCE;
      if (isFailing && performance.now() < claimedAt + PAUSE_WHILE_FAILING_MS) return NOT_YET;
      claimedAt = performance.now();
      return claimWebhooks(services, app.name, free);
    },
    async makeTry(claim: WebhookClaim): Promise<WebhookTry> {
      free--;
      const outcome = await endpoint.send(claim);
      free++;
      faultsInARow = outcome.fault ? faultsInARow + 1 : 0;
      return { claim, outcome };
    },
    close: endpoint.close,
  };
}

type Dispatcher = ReturnType<typeof openDispatcher>;

export function startWebhooks(services: Services) {
  const dispatchers = new Map<string, Dispatcher>();
  for (const app of services.settings.apps.values()) {
    if (app.POSTPROOF_WEBHOOK_URL)
      dispatchers.set(app.name, openDispatcher(services, app, app.POSTPROOF_WEBHOOK_URL));
  }
  return startLeaseLoop<WebhookClaim, WebhookTry>(services, {
    queue: "webhook",
    claim: takeTurns(services, "webhook", async (app) => dispatchers.get(app)?.claim() ?? NOTHING_DUE),
    renew: (claims) => renewWebhookLeases(services.db, claims),
    makeTry: (claim) => (dispatchers.get(claim.app) as Dispatcher).makeTry(claim),
    record: (tries) => recordWebhookTries(services, tries),
    close() {
      for (const dispatcher of dispatchers.values()) dispatcher.close();
    },
  });
}
