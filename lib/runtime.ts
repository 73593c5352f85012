import type { Console } from "./admin/console.ts";
import { isOperatorError, type OperatorError } from "./base/operator-error.ts";
import { repeat } from "./base/repeat.ts";
import type { Settings } from "./config/settings.ts";
import { openDatabase } from "./db/database.ts";
import { createReadinessCheck } from "./db/readiness.ts";
import { requireRecentRelease } from "./db/release.ts";
import { requireMigrated } from "./db/require-migrated.ts";
import { createCounters } from "./observability/counters.ts";
import { createLog, type Log } from "./observability/log.ts";
import { openTracing } from "./observability/tracing/tracing.ts";
import { createOperations, type Operations } from "./operations.ts";
import { openQueue } from "./queue/queue.ts";
import type { Services } from "./services.ts";
import { createDomainPolicies } from "./verifications/domain-policy.ts";

export type Runtime = Services & {
  operations: Operations;
  /** Loaded on the first call, so that a process whose console nobody opens never pays for it. */
  console(): Promise<Console>;
  /** Fails unless a request could commit just now. */
  checkReady(): Promise<void>;
  /** Resolves once a later release's migration has shut this one out. The process must then end. */
  outdated: Promise<OperatorError>;
  close(): Promise<void>;
};

const FLUSH_COUNTERS_MS = 1000;
// The same look lets a process that has no calls find that its connections are dead, or lead to a former primary.
const CHECK_RELEASE_MS = 2000;

/** Builds the real dependencies, once per process. It refuses a database that is not up to date. */
export async function createRuntime(settings: Settings, log: Log = createLog()): Promise<Runtime> {
  if (settings.unreadSmtp) log.warn(settings.unreadSmtp);
  const allowsDomain = createDomainPolicies(settings);
  const db = openDatabase(settings.DATABASE_URL, log);
  try {
    await requireMigrated(db);
    const tracing = await openTracing(settings, log);
    const queue = await openQueue(db, settings, log);
    const services: Services = {
      settings,
      log,
      db,
      queue,
      counters: createCounters(db),
      allowsDomain,
      tracing,
    };
    const flushing = repeat(log, "counting", FLUSH_COUNTERS_MS, services.counters.flush);
    const outdated = Promise.withResolvers<OperatorError>();
    const checking = repeat(log, "checking the release", CHECK_RELEASE_MS, () =>
      // An outage is logged by the work that it stops.
      requireRecentRelease(db).catch((error) => isOperatorError(error) && outdated.resolve(error)),
    );
    let loading: Promise<Console> | undefined;
    return {
      ...services,
      console: () => (loading ??= import("./admin/console.ts").then((code) => code.createConsole(services))),
      operations: createOperations(services),
      checkReady: createReadinessCheck(db),
      outdated: outdated.promise,
      async close() {
        const checked = checking.stop();
        await flushing.stop();
        await services.counters.flush().catch(() => {});
        await Promise.all([checked, queue.close(), db.close(), tracing?.close()]);
      },
    };
  } catch (error) {
    await db.close();
    throw error;
  }
}
