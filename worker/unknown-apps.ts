import { repeat, type Stoppable } from "../lib/base/repeat.ts";
import { QUEUES } from "../lib/queue/install.ts";
import type { Services } from "../lib/services.ts";

const LOOK_MS = 2000;
const SAY_AGAIN_MS = 60_000;

/** Says whose mail and webhooks this worker leaves waiting. In a rolling deploy, another one takes them. */
export function watchUnknownApps({ queue, settings, log }: Services): Stoppable {
  const saidAt = new Map<string, number>();
  return repeat(log, "looking for unknown apps", LOOK_MS, async () => {
    for (const name of QUEUES) {
      for (const app of await queue.dueApps(name)) {
        const [subject, now] = [`${name} ${app}`, performance.now()];
        if (settings.apps.has(app) || now < (saidAt.get(subject) ?? -Infinity) + SAY_AGAIN_MS) continue;
        saidAt.set(subject, now);
        log.warn({ queue: name, app }, "work waits for an app that POSTPROOF_APPS does not list");
      }
    }
  });
}
