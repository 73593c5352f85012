import type { Settings } from "./config/settings.ts";
import type { Database } from "./db/database.ts";
import type { Counters } from "./observability/counters.ts";
import type { Log } from "./observability/log.ts";
import type { Tracing } from "./observability/tracing/tracing.ts";
import type { Queue } from "./queue/queue.ts";

/** What every operation is given. `runtime.ts` builds the real ones. */
export type Services = {
  settings: Settings;
  log: Log;
  db: Database;
  queue: Queue;
  counters: Counters;
  /** Whether an app's domain lists let mail go to this domain. */
  allowsDomain(app: string, domain: string): boolean;
  tracing?: Tracing;
};
