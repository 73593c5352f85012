import type { Claim } from "../claim.ts";
import type { FinishedTry } from "../record-outcome.ts";
import type { OpenRoute } from "./open-route.ts";
import { needsSmtputf8 } from "./places.ts";

/** The routes that pinned mail may go by. Where every route lacks SMTPUTF8, any may take it, so that it fails. */
export function routesForPinned(routes: OpenRoute[]) {
  const able = routes.filter((route) => !route.lacksSmtputf8());
  return able.length > 0 ? able : routes;
}

/** While only some of `routes` lack SMTPUTF8, mail that needs it does not fail, but is pinned to the others. */
export function pinIfNeeded(finished: FinishedTry & { claim: Claim }, routes: OpenRoute[]): FinishedTry {
  const { claim, outcome } = finished;
  const able = routesForPinned(routes);
  if (able.length === routes.length || !needsSmtputf8(claim)) return finished;

  const isRefused = outcome.kind === "failed" && outcome.reason === "smtputf8_unsupported";
  const anotherTakesIt = able.some((route) => route.name !== claim.route && !route.isResting(claim.app));
  return {
    ...finished,
    outcome: isRefused ? { kind: "retry", reason: "smtputf8_unsupported", detail: outcome.detail } : outcome,
    failsOver: (isRefused || finished.failsOver) && anotherTakesIt,
    isPinned: true,
  };
}
