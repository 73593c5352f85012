import { createComposer } from "../../mail/compose.ts";
import { traceTry } from "../../observability/tracing/spans.ts";
import { type Claimed, NO_ROOM, NOT_YET } from "../../queue/leases.ts";
import type { Services } from "../../services.ts";
import { type Claim, claimMail } from "../claim.ts";
import type { FinishedTry } from "../record-outcome.ts";
import { type OpenRoute, openRoute } from "./open-route.ts";

/** Chooses the route of each try: the first that takes mail. A route that is merely busy or paced is waited for. */
export function openRouter(services: Services) {
  const composer = createComposer(services.settings);
  const routes = services.settings.routes.map((route) => openRoute(services, route, composer));
  const othersTakeMail = (route: OpenRoute) => routes.some((other) => other !== route && !other.isResting());
  const laterTakesMail = (route: OpenRoute) =>
    routes.slice(routes.indexOf(route) + 1).some((later) => !later.isResting());
  let turn = 0;

  async function claimFor(room: Parameters<typeof claimMail>[1]): Promise<Claimed<Claim>> {
    if (room.free === 0) return NO_ROOM;
    const claimed = await claimMail(services, { ...room, turn });
    if (claimed.took) turn++;
    return claimed;
  }

  return {
    async claim(): Promise<Claimed<Claim>> {
      for (const route of routes) {
        if (!(await route.isProbeDue(othersTakeMail(route)))) continue;
        const room = route.room(laterTakesMail(route));
        // Mail that has just failed over must not spend another of its tries here.
        const withoutRetries = othersTakeMail(route);
        const probe = await claimFor({ ...room, free: Math.min(1, room.free), withoutRetries });
        if (probe.took) return { ...probe, drained: false };
      }
      let claimed: Claimed<Claim> = NOT_YET;
      for (const route of routes.filter((one) => !one.isResting())) {
        const room = route.room(laterTakesMail(route));
        claimed = await claimFor(room);
        // What is left for the next route is the mail of domains that this one does not answer for.
        const leavesMail = room.hangs || (claimed.drained && Boolean(room.ignoredDomains?.length));
        if (claimed.took) return { ...claimed, drained: claimed.drained && !leavesMail };
        if (!leavesMail) break;
      }
      return claimed;
    },

    async makeTry(claim: Claim, holdsLease: () => boolean): Promise<FinishedTry> {
      const route = routes.find(({ name }) => name === claim.route) as OpenRoute;
      const endSpan = services.tracing && traceTry(services.tracing, claim);
      const outcome = await route.send(claim, holdsLease);
      endSpan?.(outcome);
      const isStalled = outcome.kind === "retry" && outcome.reason === "recipient_stalled";
      const failsOver = isStalled ? laterTakesMail(route) : route.isResting() && othersTakeMail(route);
      return { claim, outcome, failsOver, isIdempotent: route.isIdempotent };
    },

    close() {
      for (const route of routes) route.close();
    },
  };
}
