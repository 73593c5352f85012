import type { Console } from "./admin/console.ts";
import type { Settings } from "./config/settings.ts";
import { openDatabase } from "./db/database.ts";
import { requireMigrated } from "./db/migrate.ts";
import { createCounters } from "./observability/counters.ts";
import { createLog, type Log } from "./observability/log.ts";
import { openTracing } from "./observability/tracing/tracing.ts";
import { createOperations, type Operations } from "./operations.ts";
import { openQueue } from "./queue/queue.ts";
import { repeat } from "./queue/repeat.ts";
import type { Services } from "./services.ts";

export type Runtime = Services & {
  operations: Operations;
  /** Loaded on the first call, so that a process whose console nobody opens never pays for it. */
  console(): Promise<Console>;
  close(): Promise<void>;
};

const FLUSH_COUNTERS_MS = 1000;

/** Builds the real dependencies, once per process. It refuses a database that is not up to date. */
export async function createRuntime(settings: Settings, log: Log = createLog()): Promise<Runtime> {
  const db = openDatabase(settings.DATABASE_URL, log);
  try {
    await requireMigrated(db);
    const tracing = await openTracing(settings, log);
    const queue = await openQueue(settings.DATABASE_URL, log, { pooled: await db.isPooled() });
    const services: Services = { settings, log, db, queue, counters: createCounters(db), tracing };
    const flushing = repeat(log, "counting", FLUSH_COUNTERS_MS, services.counters.flush);
    let loading: Promise<Console> | undefined;
    return {
      ...services,
      console: () => (loading ??= import("./admin/console.ts").then((code) => code.createConsole(services))),
      operations: createOperations(services),
      async close() {
        await flushing.stop();
        await services.counters.flush().catch(() => {});
        await Promise.all([queue.close(), db.close(), tracing?.close()]);
      },
    };
  } catch (error) {
    await db.close();
    throw error;
  }
}
