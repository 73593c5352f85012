import { DEFAULT_APP } from "../base/caller.ts";
import type { Services } from "../services.ts";
import { type Claimed, NO_ROOM, NOTHING_DUE } from "./leases.ts";
import type { QueueName } from "./queue.ts";

// Under load, claims share one look at which apps have work. A newcomer joins the line after this long, or once those
// in it have each had a turn. An app that has just run dry so gathers jobs for a round, and does not claim them singly.
const LOOK_EVERY_MS = 20;

/**
 * Lets the apps that have due jobs take turns, one claim each, so that no backlog of one delays another.
 * An app that has none costs nothing, and one that this process does not know gets no turn.
 */
export function takeTurns<Claim>(
  { queue, settings }: Pick<Services, "queue" | "settings">,
  name: QueueName,
  claimFor: (app: string) => Promise<Claimed<Claim>>,
): () => Promise<Claimed<Claim>> {
  if (settings.apps.size === 1) return () => claimFor(DEFAULT_APP);
  /** In the order of their turns. */
  const line = new Set<string>();
  let lookedAt = Number.NEGATIVE_INFINITY;
  let turnsBeforeLook = 0;

  async function look() {
    lookedAt = performance.now();
    for (const app of await queue.dueApps(name)) if (settings.apps.has(app)) line.add(app);
    turnsBeforeLook = line.size;
  }

  return async function claim(): Promise<Claimed<Claim>> {
    const looks = line.size === 0 || (turnsBeforeLook <= 0 && performance.now() >= lookedAt + LOOK_EVERY_MS);
    if (looks) await look();
    // Without a look, a job that has just come must not wait for the next poll.
    let postponed = !looks;
    for (const app of [...line]) {
      const claimed = await claimFor(app);
      turnsBeforeLook--;
      if (claimed.took || claimed.drained) line.delete(app);
      if (!claimed.drained) line.add(app);
      if (claimed.took) return { ...claimed, drained: looks && line.size === 0 };
      postponed ||= claimed.postponed;
    }
    if (line.size > 0) return { ...NO_ROOM, postponed };
    return looks ? NOTHING_DUE : claim();
  };
}
