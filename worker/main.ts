import { repeat, type Stoppable } from "../lib/base/repeat.ts";
import { sweepDeadLeases, sweepLostJobs, sweepOldMail } from "../lib/deliveries/sweep.ts";
import { listen } from "../lib/http/listen.ts";
import type { Runtime } from "../lib/runtime.ts";
import { expireDue } from "../lib/verifications/expire.ts";
import { sweepWebhooks } from "../lib/webhooks/sweep.ts";
import { startHeartbeat } from "./heartbeat.ts";
import { startMail } from "./mail.ts";
import { startPurging } from "./purge.ts";
import { watchUnknownApps } from "./unknown-apps.ts";
import { startWebhooks } from "./webhooks.ts";

// With the lease and the first pause, this brings a dead worker's mail back within 20 seconds.
const SWEEP_MS = 2000;
const EXPIRY_MS = 2000;

export async function startWorker(runtime: Runtime): Promise<Stoppable> {
  const { log, settings } = runtime;
  const parts: Stoppable[] = [];
  const stop = async () => void (await Promise.all(parts.map((part) => part.stop())));
  try {
    parts.push(await startMail(runtime));
    parts.push(await startHeartbeat(runtime));
    if (settings.apps.values().some((app) => app.POSTPROOF_WEBHOOK_URL)) {
      parts.push(await startWebhooks(runtime));
      let place: string | undefined;
      parts.push(
        repeat(log, "sweeping webhooks", SWEEP_MS, async () => {
          place = await sweepWebhooks(runtime, place);
        }),
      );
    }
    if (settings.POSTPROOF_WORKER_PORT !== undefined) {
      parts.push(await serveHealth(settings.HOST, settings.POSTPROOF_WORKER_PORT));
    }
  } catch (error) {
    await stop();
    throw error;
  }

  let lookedUpTo: Date | undefined;
  parts.push(
    repeat(log, "sweeping leases", SWEEP_MS, () => sweepDeadLeases(runtime)),
    repeat(log, "sweeping jobs", SWEEP_MS, async () => {
      lookedUpTo = await sweepLostJobs(runtime, lookedUpTo);
    }),
    repeat(log, "sweeping old mail", SWEEP_MS, () => sweepOldMail(runtime)),
    repeat(log, "marking expiry", EXPIRY_MS, () => expireDue(runtime)),
    watchUnknownApps(runtime),
    startPurging(runtime),
  );
  log.info({ connections: settings.routes[0].POSTPROOF_SMTP_CONNECTIONS }, "worker started");
  return { stop };
}

function serveHealth(host: string, port: number) {
  return listen(host, port, (request, response) => {
    if (request.url !== "/healthz") response.writeHead(404).end();
    else response.writeHead(200, { "content-type": "application/json" }).end('{"status":"ok"}');
  });
}
