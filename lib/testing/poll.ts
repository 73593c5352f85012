import { setTimeout as sleep } from "node:timers/promises";

const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 100;

/** Calls `look` until it gives something. Its last call, after the deadline, is told so, and should throw. */
export async function poll<Found>(timeoutMs: number, look: (last: boolean) => Promise<Found | undefined>) {
  const deadline = performance.now() + timeoutMs;
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.2, LONGEST_PAUSE_MS)) {
    const found = await look(performance.now() >= deadline);
    if (found !== undefined) return found;
    await sleep(pause);
  }
}
