import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { describeError } from "./redact.ts";

export type Stoppable = { stop(): Promise<void> };

/** Runs `step` now and after every pause. A step that returns true has more to do, and runs again at once. */
export function repeat(
  log: Logger,
  name: string,
  pauseMs: number | (() => number),
  step: () => Promise<unknown>,
): Stoppable {
  const stopping = new AbortController();
  const loop = (async () => {
    while (!stopping.signal.aborted) {
      const more = await step().catch((error) =>
        log.error({ error: describeError(error) }, `${name} failed`),
      );
      const pause = typeof pauseMs === "number" ? pauseMs : pauseMs();
      if (more !== true) await sleep(pause, undefined, { signal: stopping.signal }).catch(() => {});
    }
  })();
  return {
    stop() {
      stopping.abort();
      return loop;
    },
  };
}
