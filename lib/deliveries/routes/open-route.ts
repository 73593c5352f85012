import { describeError, scrub } from "../../base/redact.ts";
import type { Route } from "../../config/routes.ts";
import type { RouteReason } from "../../contract/route-reasons.ts";
import type { createComposer } from "../../mail/compose.ts";
import { openTransport } from "../../providers/open-transport.ts";
import type { Outcome } from "../../providers/outcome.ts";
import type { Services } from "../../services.ts";
import type { Claim } from "../claim.ts";
import { sendMail } from "../send.ts";
import { AllowedRate } from "./allowed-rate.ts";
import { type EndedTry, Health, pauseOf, type Rest } from "./health.ts";
import { type Place, Places } from "./places.ts";
import { saveRecovery, saveRest, takeProbeTurn } from "./save.ts";

export type OpenRoute = ReturnType<typeof openRoute>;

/** A probe of a route that rests for one of these may hang until its deadline. */
const MAY_HANG: RouteReason[] = ["relay_unreachable", "connection_lost", "no_reply"];
const ASK_FOR_TURN_MS = 250;
// Another worker, or this one before a restart, may have left the route marked as resting.
const SAVE_RECOVERY_MS = 5000;

/** One route in one worker: its transport, and what its tries have shown. */
export function openRoute(services: Services, route: Route, composer: ReturnType<typeof createComposer>) {
  const { db, log, counters, settings } = services;
  const { name } = route;
  const transport = openTransport(route, settings);
  const [health, places, allowedRate] = [new Health(), new Places(), new AllowedRate()];
  let saved: { rest?: Rest; at: number } = { at: Number.NEGATIVE_INFINITY };
  let askedForTurnAt = Number.NEGATIVE_INFINITY;
  /** The rest that this worker may now probe with a mail. */
  let mayProbe: Rest | undefined;
  let isChecking = false;

  function note(ended: EndedTry, wasUnclear = false): Outcome {
    const now = performance.now();
    const before = health.rest;
    let { outcome } = ended;
    if (outcome.kind === "sent") {
      health.noteSent(ended, wasUnclear, now);
      allowedRate.noteSent(ended.startedAt, now);
    } else {
      if (outcome.reason === "relay_rate") allowedRate.noteRefused(now);
      outcome = health.noteRefused(ended, now);
    }
    const { rest } = health;
    if (before && !rest) log.info({ route: name }, "a route takes mail again");
    if (rest && !before) {
      counters.add("route.rested", `${name} ${rest.reason}`);
      log.warn({ route: name, reason: rest.reason, detail: rest.detail }, "a route rests");
    }
    return outcome;
  }

  /** Finds out without a mail whether the route answers, since no mail should wait on it while another takes mail. */
  async function check(rest: Rest) {
    isChecking = true;
    const startedAt = performance.now();
    const refusal = await transport.check();
    isChecking = false;
    if (!refusal) mayProbe = rest;
    else {
      const outcome = { ...refusal, detail: refusal.detail && scrub(refusal.detail) };
      note({ outcome, startedAt, recipient: { addressKey: "", domain: "" } });
    }
  }

  async function save(now: number) {
    const { rest } = health;
    if (rest === saved.rest && (rest || health.tookMailAt <= saved.at + SAVE_RECOVERY_MS)) return;
    await (rest ? saveRest(db, name, rest, rest.probeAt - now) : saveRecovery(db, name));
    saved = { rest, at: now };
  }

  return {
    name,
    isIdempotent: transport.isIdempotent,
    isResting: () => health.rest !== undefined,
    close: transport.close,

    /** Tells the other workers how the route stands, and says whether this one may probe it with a mail now. */
    async isProbeDue(othersTakeMail: boolean): Promise<boolean> {
      const now = performance.now();
      await save(now);
      const { rest } = health;
      if (!rest || now < rest.probeAt || isChecking || places.lively(now, rest.since) > 0) return false;
      if (mayProbe === rest) return true;
      if (now < askedForTurnAt + ASK_FOR_TURN_MS) return false;

      const turn = await takeProbeTurn(db, name, pauseOf(rest, now));
      if (turn === "recovered") health.recover(now);
      else if (turn === "theirs") askedForTurnAt = now;
      else if (othersTakeMail && MAY_HANG.includes(rest.reason)) void check(rest);
      else mayProbe = rest;
      return mayProbe === rest;
    },

    /** What a claim may take now. `hangs` says that every connection is held by a try that is slow. */
    room(laterTakesMail: boolean) {
      const now = performance.now();
      const room = places.room(transport.connections, laterTakesMail, now);
      const mailsPerSecond = Math.min(
        route.POSTPROOF_MAILS_PER_SECOND ?? Infinity,
        allowedRate.at(now) ?? Infinity,
      );
      return {
        ...room,
        route: name,
        mailsPerSecond: mailsPerSecond === Infinity ? undefined : mailsPerSecond,
        hangs: room.free === 0 && places.lively(now) === 0,
      };
    },

    /** Makes one try, and never rejects. */
    async send(claim: Claim, holdsLease: () => boolean): Promise<Outcome> {
      const place: Place = { claim, startedAt: performance.now() };
      places.take(place);
      const outcome = await sendMail({ settings, route, transport, composer }, claim, {
        onCutOff: (cutOff) => Object.assign(place, { cutOff }),
        onEnvelope: () => Object.assign(place, { askingSince: performance.now() }),
        mayHandOver() {
          places.noteAnswer(place, performance.now());
          return holdsLease();
        },
      }).catch((error): Outcome => {
        const ids = { attempt_id: claim.id, correlation_id: claim.correlationId };
        log.error({ ...ids, error: describeError(error) }, "building a mail failed");
        return { kind: "retry", reason: "internal_error" };
      });
      places.free(place);

      const { startedAt } = place;
      const { lastRefusal, refusedSecondsAgo } = claim;
      const refusedAt = refusedSecondsAgo === null ? undefined : startedAt - refusedSecondsAgo * 1000;
      const isSameAnswer = outcome.kind !== "sent" && outcome.reason === lastRefusal;
      return note(
        { outcome, startedAt, recipient: claim, firstRefusedAt: isSameAnswer ? refusedAt : undefined },
        refusedAt !== undefined && lastRefusal === "refusal_unclear",
      );
    },
  };
}
