import type { Services } from "../../services.ts";
import { type EndedTry, Health, pauseOf, type Rest } from "./health.ts";
import { saveRecovery, saveRest, takeProbeTurn } from "./save.ts";

const ASK_FOR_TURN_MS = 250;
// Another worker, or this one before a restart, may have left the route marked as resting.
const SAVE_RECOVERY_MS = 5000;

/** The name under which a route's refusal of one app's sender is stored, beside the route's own state. */
export const senderStateName = (route: string, app: string) => `${route}/${app}`;

/** The health of a route, or of one app's sender on it, as this worker sees it and shares it with the others. */
export function watchHealth({ db, log, counters }: Services, route: string, app?: string) {
  const name = app === undefined ? route : senderStateName(route, app);
  const health = new Health();
  let saved: { rest?: Rest; at: number } = { at: Number.NEGATIVE_INFINITY };
  let askedForTurnAt = Number.NEGATIVE_INFINITY;
  const logRecovery = () => log.info({ route, app }, "a route takes mail again");

  return {
    rest: () => health.rest,

    /** Gives the outcome to record. */
    note(ended: EndedTry, wasUnclear = false) {
      const now = performance.now();
      const before = health.rest;
      let { outcome } = ended;
      if (outcome.kind === "sent") health.noteSent(ended, wasUnclear, now);
      else outcome = health.noteRefused(ended, now);
      const { rest } = health;
      if (before && !rest) logRecovery();
      if (rest && !before) {
        (app ? counters.of(app) : counters).add("route.rested", `${route} ${rest.reason}`);
        log.warn({ route, app, reason: rest.reason, detail: rest.detail }, "a route rests");
      }
      return outcome;
    },

    /** Tells the other workers how it stands. */
    async save(now: number) {
      const { rest } = health;
      if (rest === saved.rest && (rest || health.tookMailAt <= saved.at + SAVE_RECOVERY_MS)) return;
      await (rest ? saveRest(db, name, rest, rest.probeAt - now) : saveRecovery(db, name));
      saved = { rest, at: now };
    },

    /** Whether this worker is the one to probe it now. */
    async takeTurn(rest: Rest, now: number): Promise<boolean> {
      if (now < askedForTurnAt + ASK_FOR_TURN_MS) return false;
      const turn = await takeProbeTurn(db, name, pauseOf(rest, now));
      if (turn === "recovered") {
        health.recover(now);
        logRecovery();
      }
      if (turn === "theirs") askedForTurnAt = now;
      return turn === "ours";
    },
  };
}
