import { describeError } from "../lib/base/redact.ts";
import { faultOf } from "../lib/db/errors.ts";
import type { QueueName } from "../lib/queue/queue.ts";
import type { Services } from "../lib/services.ts";

/** `more` runs again at once, `blocked` waits for `resume`, and `drained` waits for a new job. */
export type Progress = "more" | "blocked" | "drained";

// Retries come due without a notification, and behind a pooler no notification arrives at all.
const POLL_MS = 250;

/** Runs `step`, one at a time, whenever the queue may hold a due job. */
export async function startPoller(
  { queue, log, counters }: Services,
  name: QueueName,
  step: () => Promise<Progress>,
) {
  let woken = false;
  let resumed = false;
  let blocked = false;
  let stopped = false;
  let failing = false;
  let running: Promise<void> | undefined;

  async function run() {
    // Places that come free in the same turn of the event loop are filled by one step.
    await new Promise(setImmediate);
    woken = resumed = false;
    try {
      const progress = stopped ? "drained" : await step();
      blocked = progress === "blocked";
      woken ||= progress === "more" || (blocked && resumed);
      failing = false;
    } catch (error) {
      counters.add("fault", faultOf(error));
      if (!failing) log.error({ queue: name, error: describeError(error) }, "taking jobs failed");
      failing = true;
    }
    running = undefined;
    if (woken) wake();
  }

  function wake() {
    woken = true;
    if (!stopped) running ??= run();
  }

  const listener = await queue.listen(name, wake);
  const polling = setInterval(wake, POLL_MS);
  wake();
  return {
    wake,
    /** A place has come free. */
    resume() {
      resumed = true;
      if (blocked && !running) wake();
    },
    async stop() {
      stopped = true;
      clearInterval(polling);
      await Promise.all([running, listener.stop()]);
    },
  };
}
