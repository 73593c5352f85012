import { memoize } from "../../base/memoize.ts";
import { appOf } from "../../config/apps.ts";
import { createComposer } from "../../mail/compose.ts";
import { traceTry } from "../../observability/tracing/spans.ts";
import { type Claimed, NO_ROOM, NOT_YET, NOTHING_DUE } from "../../queue/leases.ts";
import { takeTurns } from "../../queue/turns.ts";
import type { Services } from "../../services.ts";
import { type Claim, claimMail } from "../claim.ts";
import type { FinishedTry } from "../record-outcome.ts";
import type { Room } from "../take-jobs.ts";
import { type OpenRoute, openRoute } from "./open-route.ts";
import { pinIfNeeded, routesForPinned } from "./pin.ts";
import { type CanSpare, needsSmtputf8 } from "./places.ts";

// Pinned mail is rare, so a look that found none is not repeated with every claim. A single route pins none, and
// only looks for what is left from a time with more routes.
const LOOK_FOR_PINNED_MS = { severalRoutes: 1000, oneRoute: 60_000 };

/** Chooses the route of each of an app's tries: the first that takes mail. A route that is merely busy or paced is waited for. */
function routerOfApp(services: Services, app: string, routes: OpenRoute[]) {
  const takesMail = (route: OpenRoute) => !route.isResting(app);
  const othersTakeMail = (route: OpenRoute) => routes.some((other) => other !== route && takesMail(other));
  const canSpare =
    (route: OpenRoute): CanSpare =>
    (withSmtputf8) =>
      routes
        .slice(routes.indexOf(route) + 1)
        .some((later) => takesMail(later) && !(withSmtputf8 && later.lacksSmtputf8()));
  const lookForPinnedMs = LOOK_FOR_PINNED_MS[routes.length > 1 ? "severalRoutes" : "oneRoute"];
  let nextLookForPinned = 0;
  /** Of pinned and other mail, the kind that was taken last goes second, so that neither holds up the other. */
  let [claimFirst, claimSecond] = [claimPinned, () => claimForFirst(routes)];
  let turn = 0;
  let isCaughtUp = true;

  async function claimFor(room: Room & { route: string }): Promise<Claimed<Claim>> {
    if (room.free === 0) return NO_ROOM;
    const claimed = await claimMail(services, { ...room, app, turn });
    if (claimed.took && !room.onlyPinned) turn++;
    return claimed;
  }

  /** Claims for the first of `candidates` that takes mail, and for a later one only what the first leaves. */
  async function claimForFirst(candidates: OpenRoute[], onlyPinned = false): Promise<Claimed<Claim>> {
    let claimed: Claimed<Claim> = NOT_YET;
    for (const route of candidates.filter(takesMail)) {
      const room = route.room(canSpare(route), onlyPinned);
      claimed = await claimFor({ ...room, isCaughtUp });
      if (!onlyPinned) isCaughtUp = claimed.drained;
      // What is left for the next route is the mail of domains that this one does not answer for.
      const leavesMail = room.hangs || (claimed.drained && Boolean(room.ignoredDomains?.length));
      if (claimed.took) return { ...claimed, drained: claimed.drained && !leavesMail };
      if (!leavesMail) break;
    }
    return claimed;
  }

  async function claimPinned(): Promise<Claimed<Claim>> {
    if (performance.now() < nextLookForPinned) return NOTHING_DUE;
    const able = routesForPinned(routes);
    const claimed = able.some(takesMail) ? await claimForFirst(able, true) : NOTHING_DUE;
    if (claimed.drained) nextLookForPinned = performance.now() + lookForPinnedMs;
    return claimed;
  }

  /** One mail for a route that rests, if it may have one now. */
  async function claimProbe(route: OpenRoute): Promise<Claimed<Claim>> {
    const isDue = await route.isProbeDue(app, othersTakeMail(route));
    if (!isDue && (othersTakeMail(route) || !route.takesUntriedMail(app))) return NO_ROOM;
    function roomForOne(onlyPinned: boolean) {
      const room = route.room(canSpare(route), onlyPinned);
      return { ...room, free: Math.min(1, room.free) };
    }
    // Mail that has just failed over must not spend another of its tries here.
    const probe = await claimFor({ ...roomForOne(false), withoutRetries: !isDue || othersTakeMail(route) });
    const able = routesForPinned(routes);
    const pinnedWaitsForIt = able.includes(route) && !able.some(takesMail);
    return !probe.took && isDue && pinnedWaitsForIt ? claimFor(roomForOne(true)) : probe;
  }

  async function save() {
    for (const route of routes) await route.save(app);
  }

  return {
    save,

    async claim(): Promise<Claimed<Claim>> {
      // A check of a route, or another worker, may have changed how it stands.
      await save();
      for (const route of routes.filter((one) => !takesMail(one))) {
        const probe = await claimProbe(route);
        if (probe.took) return { ...probe, drained: false };
      }
      const first = await claimFirst();
      if (first.took) {
        [claimFirst, claimSecond] = [claimSecond, claimFirst];
        return { ...first, drained: false };
      }
      const second = await claimSecond();
      return {
        ...second,
        drained: first.drained && second.drained,
        postponed: first.postponed || second.postponed,
      };
    },

    async makeTry(claim: Claim, holdsLease: () => boolean): Promise<FinishedTry> {
      const route = routes.find(({ name }) => name === claim.route) as OpenRoute;
      const endSpan = services.tracing && traceTry(services.tracing, claim);
      const laterTakesIt = () => canSpare(route)(needsSmtputf8(claim));
      const outcome = await route.send(claim, holdsLease, {
        canSpare: laterTakesIt(),
        othersTakeMail: othersTakeMail(route),
      });
      endSpan?.(outcome);
      const isStalled = outcome.kind === "retry" && outcome.reason === "recipient_stalled";
      const failsOver = isStalled ? laterTakesIt() : !takesMail(route) && othersTakeMail(route);
      return pinIfNeeded({ claim, outcome, failsOver, isIdempotent: route.isIdempotent }, routes);
    },
  };
}

/** Opens every route once. Apps that send by the same one share its connections and its pace, and take turns. */
export function openRouter(services: Services) {
  const { settings } = services;
  const composer = createComposer(settings);
  const routes = new Map(settings.routes.map((route) => [route.name, openRoute(services, route, composer)]));
  const routerOf = memoize((app: string) =>
    routerOfApp(
      services,
      app,
      appOf(settings, app).routes.flatMap((route) => routes.get(route.name) ?? []),
    ),
  );
  const claimInTurn = takeTurns(services, "mail", (app) => routerOf(app).claim());
  /** The apps whose tries have shown something since the last claim. Theirs may be the last mail for a while. */
  const unsaved = new Set<string>();

  return {
    async claim(): Promise<Claimed<Claim>> {
      for (const app of [...unsaved]) {
        unsaved.delete(app);
        await routerOf(app)
          .save()
          .catch((error) => {
            unsaved.add(app);
            throw error;
          });
      }
      return claimInTurn();
    },

    makeTry: (claim: Claim, holdsLease: () => boolean) =>
      routerOf(claim.app)
        .makeTry(claim, holdsLease)
        .finally(() => unsaved.add(claim.app)),

    close() {
      for (const route of routes.values()) route.close();
    },
  };
}
