import type { Stoppable } from "../../lib/base/repeat.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { startWorker } from "../../worker/main.ts";

/** A running worker that a test can stop and start again. Changes apply in the order in which they came. */
export async function startWorkerSwitch(runtime: Runtime) {
  let worker: Stoppable | undefined = await startWorker(runtime);
  let changes: Promise<unknown> = Promise.resolve();

  async function apply(running: boolean) {
    if (!running) await worker?.stop();
    worker = running ? (worker ?? (await startWorker(runtime))) : undefined;
  }

  function setRunning(running: boolean) {
    const change = changes.then(() => apply(running));
    changes = change.catch(() => {});
    return change;
  }
  return { setRunning, stop: () => setRunning(false) };
}
