import type { Log } from "./base/log.ts";
import type { Settings } from "./base/settings.ts";
import type { Database } from "./db/database.ts";
import type { Tallies } from "./db/tallies.ts";
import type { Queue } from "./queue/queue.ts";
import type { Tracing } from "./tracing/tracing.ts";

/** What every operation is given. `runtime.ts` builds the real ones. */
export type Services = {
  settings: Settings;
  log: Log;
  db: Database;
  queue: Queue;
  tallies: Tallies;
  tracing?: Tracing;
};
