import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseUnavailable, READ_ONLY } from "./errors.ts";
import type { Pool } from "./pool.ts";
import { PROBE_COMMIT } from "./readiness.ts";
import { type Kind, runTransaction, StandbyGone, type Work } from "./transaction.ts";

const PROBE_PAUSE_MS = 250;

/**
 * A commit whose wait for the synchronous standby was cancelled stands on the primary, though its caller is told
 * that it failed. A worker that went on so would use up a mail's tries without sending it. So after the first,
 * transactions are read-only until a probe commits.
 */
export function guardStandby(pool: Pool) {
  let isGone = false;
  let stopped = false;

  async function probe() {
    while (isGone && !stopped) {
      try {
        await runTransaction(pool, "alone", false, (tx) => tx.run(PROBE_COMMIT, {}));
        isGone = false;
      } catch {
        await sleep(PROBE_PAUSE_MS);
      }
    }
  }

  return {
    async transaction<T>(kind: Kind, work: Work<T>) {
      const readOnly = isGone;
      try {
        return await runTransaction(pool, kind, readOnly, work);
      } catch (error) {
        if (error instanceof StandbyGone && !isGone) {
          isGone = true;
          void probe();
        }
        const isHeldBack = readOnly && error instanceof DatabaseUnavailable && error.sqlstate === READ_ONLY;
        throw isHeldBack ? new StandbyGone() : error;
      }
    },
    stop() {
      stopped = true;
    },
  };
}
