import { repeat, type Stoppable } from "../lib/base/repeat.ts";
import { runPurge } from "../lib/retention/purge.ts";
import { PURGES } from "../lib/retention/purges.ts";
import type { Services } from "../lib/services.ts";

const AFTER_FAILURE_MS = 10_000;

/** Runs whichever purge is due first, one batch at a time. */
export function startPurging(services: Services): Stoppable {
  const turns = Object.entries(PURGES).map(([name, purge]) => ({ name, purge, dueAt: 0 }));
  const first = () => turns.reduce((earliest, turn) => (turn.dueAt < earliest.dueAt ? turn : earliest));
  const untilDue = () => Math.max(0, first().dueAt - performance.now());

  return repeat(services.log, "purging", untilDue, async () => {
    const turn = first();
    let waitMs = AFTER_FAILURE_MS;
    try {
      waitMs = await runPurge(services, turn.name, turn.purge);
    } finally {
      turn.dueAt = performance.now() + waitMs;
    }
  });
}
