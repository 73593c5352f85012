import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { repeat, type Stoppable } from "../lib/base/repeat.ts";
import { beat, HEARTBEAT_MS, signOff } from "../lib/deliveries/workers.ts";
import type { Services } from "../lib/services.ts";

export async function startHeartbeat({ db, log, settings }: Services): Promise<Stoppable> {
  const worker = {
    id: randomUUID(),
    host: hostname(),
    connections: settings.routes[0].POSTPROOF_SMTP_CONNECTIONS,
  };
  await beat(db, worker);
  const beating = repeat(log, "the heartbeat", HEARTBEAT_MS, () => beat(db, worker));
  return {
    async stop() {
      await beating.stop();
      // With the database away, the row goes stale by itself.
      await signOff(db, worker).catch(() => {});
    },
  };
}
