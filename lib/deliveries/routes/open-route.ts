import { memoize } from "../../base/memoize.ts";
import { describeError, scrub } from "../../base/redact.ts";
import { firstAppOf } from "../../config/apps.ts";
import type { Route } from "../../config/routes.ts";
import type { RouteReason } from "../../contract/route-reasons.ts";
import type { createComposer } from "../../mail/compose.ts";
import { openTransport } from "../../providers/open-transport.ts";
import type { Outcome } from "../../providers/outcome.ts";
import { isIdempotent } from "../../providers/transport.ts";
import type { Services } from "../../services.ts";
import type { Claim } from "../claim.ts";
import { sendMail } from "../send.ts";
import { AllowedRate } from "./allowed-rate.ts";
import type { EndedTry, Rest } from "./health.ts";
import { type CanSpare, needsSmtputf8, type Place, Places } from "./places.ts";
import { watchHealth } from "./watch.ts";

export type OpenRoute = ReturnType<typeof openRoute>;

/** A probe of a route that rests for one of these may hang until its deadline. */
const MAY_HANG: RouteReason[] = ["relay_unreachable", "connection_lost", "no_reply"];
// A route that lacks SMTPUTF8 is asked again after as long as it has lacked it, since asking costs a mail a try.
const LACKS_SMTPUTF8_MS = { least: 60_000, most: 15 * 60_000 };

/** One route in one worker: its transport, and what its tries have shown. */
export function openRoute(services: Services, route: Route, composer: ReturnType<typeof createComposer>) {
  const { log, settings } = services;
  const { name } = route;
  const transport = openTransport(route, settings);
  const [health, places, allowedRate] = [watchHealth(services, name), new Places(), new AllowedRate()];
  // Where several apps send by it, a refusal of one's sender rests it for that app alone.
  const isShared =
    [...settings.apps.values()].filter((app) => app.POSTPROOF_ROUTES.includes(name)).length > 1;
  const senderOf = memoize((app: string) => (isShared ? watchHealth(services, name, app) : undefined));
  /** The rest that this worker may now probe with a mail. */
  let mayProbe: Rest | undefined;
  let isChecking = false;
  let lackOfSmtputf8: { since: number; until: number } | undefined;

  function noteLackOfSmtputf8(now: number) {
    const { least, most } = LACKS_SMTPUTF8_MS;
    // Only mail that keeps asking lengthens the pause.
    const since = lackOfSmtputf8 && now < lackOfSmtputf8.until + most ? lackOfSmtputf8.since : now;
    lackOfSmtputf8 = { since, until: now + Math.min(most, Math.max(least, now - since)) };
  }

  function note(app: string, ended: EndedTry, wasUnclear = false): Outcome {
    const { outcome } = ended;
    const sender = senderOf(app);
    if (outcome.kind === "sent") {
      allowedRate.noteSent(ended.startedAt, performance.now());
      sender?.note(ended);
    } else if (outcome.reason === "relay_rate") allowedRate.noteRefused(performance.now());
    else if (outcome.reason === "smtputf8_unsupported") noteLackOfSmtputf8(performance.now());
    else if (outcome.reason === "sender_refused" && sender) return sender.note(ended);
    return health.note(ended, wasUnclear);
  }

  /** Finds out without a mail whether the route answers, since no mail should wait on it while another takes mail. */
  async function check(rest: Rest) {
    isChecking = true;
    const startedAt = performance.now();
    const refusal = await transport.check();
    isChecking = false;
    // The check goes by one app's sender, whose refusal says nothing of the others'.
    if (!refusal || (isShared && refusal.kind === "retry" && refusal.reason === "sender_refused"))
      mayProbe = rest;
    else {
      const outcome = { ...refusal, detail: refusal.detail && scrub(refusal.detail) };
      note(firstAppOf(settings, route).name, {
        outcome,
        startedAt,
        recipient: { addressKey: "", domain: "" },
      });
    }
  }

  async function isRouteProbeDue(rest: Rest, othersTakeMail: boolean, now: number) {
    if (now < rest.probeAt || isChecking || places.lively(now, rest.since) > 0) return false;
    // A worker that has a turn, and no mail to use it on, asks too: another may have found the route well.
    if ((await health.takeTurn(rest, now)) && mayProbe !== rest) {
      if (othersTakeMail && MAY_HANG.includes(rest.reason)) void check(rest);
      else mayProbe = rest;
    }
    return mayProbe === rest;
  }

  return {
    name,
    isIdempotent: isIdempotent(route),
    isResting: (app: string) => (health.rest() ?? senderOf(app)?.rest()) !== undefined,
    lacksSmtputf8: () => performance.now() < (lackOfSmtputf8?.until ?? 0),
    close: transport.close,

    /** Tells the other workers how the route stands. */
    async save(app: string) {
      await health.save(performance.now());
      await senderOf(app)?.save(performance.now());
    },

    /** Whether this worker may probe it with a mail of the app's now. */
    async isProbeDue(app: string, othersTakeMail: boolean): Promise<boolean> {
      const now = performance.now();
      const [rest, sender] = [health.rest(), senderOf(app)];
      const senderRest = sender?.rest();
      if (senderRest && now < senderRest.probeAt) return false;
      if (rest) return isRouteProbeDue(rest, othersTakeMail, now);
      return Boolean(senderRest && (await sender?.takeTurn(senderRest, now)));
    },

    /** Whether it takes one mail that has had no try, though it rests and no probe is due. */
    takesUntriedMail: (app: string) =>
      health.rest()?.takesUntriedMail && !senderOf(app)?.rest() && places.lively(performance.now()) === 0,

    /** What a claim may take now. `hangs` says that every connection is held by a try that is slow. */
    room(canSpare: CanSpare, onlyPinned: boolean) {
      const now = performance.now();
      const room = places.room(transport.connections, canSpare, onlyPinned, now);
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
    async send(
      claim: Claim,
      holdsLease: () => boolean,
      { canSpare, othersTakeMail }: { canSpare: boolean; othersTakeMail: boolean },
    ): Promise<Outcome> {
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
      if (outcome.kind === "sent" && needsSmtputf8(claim)) lackOfSmtputf8 = undefined;

      const { startedAt } = place;
      const { lastRefusal, refusedSecondsAgo } = claim;
      const refusedAt = refusedSecondsAgo === null ? undefined : startedAt - refusedSecondsAgo * 1000;
      const isSameAnswer = outcome.kind !== "sent" && outcome.reason === lastRefusal;
      return note(
        claim.app,
        {
          outcome,
          startedAt,
          recipient: claim,
          canSpare,
          isBulkRetry: claim.bulk && claim.tries > 1,
          isUntried: claim.tries === 1 && !othersTakeMail,
          firstRefusedAt: isSameAnswer ? refusedAt : undefined,
        },
        refusedAt !== undefined && lastRefusal === "refusal_unclear",
      );
    },
  };
}
