import type { RouteState } from "../../deliveries/routes/read.ts";
import { RESTS } from "../diagnosis/rests.ts";

/** Each route in order, with how its tries have ended. `tries` are the totals of `route.tries`. */
export function describeRoutes(routes: RouteState[], tries: { label: string; count: number }[], now: number) {
  return routes.map(({ name, rest }) => {
    const count = (outcome: string) => tries.find(({ label }) => label === `${name} ${outcome}`)?.count ?? 0;
    return {
      name,
      sent: count("sent"),
      unsent: count("retry") + count("failed"),
      uncertain: count("uncertain"),
      rest: rest
        ? {
            reason: rest.reason,
            cause: RESTS[rest.reason].cause,
            detail: rest.detail,
            since: rest.since.toISOString(),
            probe_at: rest.probeAt.toISOString(),
            probe_is_due: rest.probeAt.getTime() <= now,
          }
        : null,
    };
  });
}
