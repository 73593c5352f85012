import type { Route } from "../config/routes.ts";
import { DEFAULT_ROUTE } from "../contract/route-reasons.ts";
import type { DeliveryHistory } from "./locate-reported.ts";

/** What is known of a mail on one route that may have it. */
export type Copy = { route: string; state: "sending" | "uncertain" | "taken" | "bounced" };

/** Events that release 0.1.0 stored name no route. It had only the one. */
export const routeOf = (step: { route?: string | null }) => step.route ?? DEFAULT_ROUTE;

/** One for each route that has the mail or may have it, in the order of their first tries. */
export function copiesOf({ steps }: Pick<DeliveryHistory, "steps">): Copy[] {
  return [...Map.groupBy(steps, routeOf)].flatMap(([route, own]): Copy[] => {
    const has = (...types: string[]) => own.some(({ type }) => types.includes(type));
    if (has("provider.bounced")) return [{ route, state: "bounced" }];
    if (has("delivery.sent") || own.some(({ type }) => type.startsWith("provider."))) {
      return [{ route, state: "taken" }];
    }
    if (own.at(-1)?.type === "delivery.claimed") return [{ route, state: "sending" }];
    return has("delivery.uncertain") ? [{ route, state: "uncertain" }] : [];
  });
}

/** The route whose try a report belongs to. Undefined if the mail was never tried, since no provider can have it then. */
export function routeOfReport(
  report: { provider?: string; route?: string; providerMessageId?: string },
  history: DeliveryHistory,
  routes: Pick<Route, "name" | "POSTPROOF_MAIL_PROVIDER">[],
): string | undefined {
  // Mail that was withheld has failed without a try.
  const tried = history.steps.filter(({ type }) => type !== "delivery.failed").map(routeOf);
  if (report.route && tried.includes(report.route)) return report.route;
  const sent = history.steps.find(({ type }) => type === "delivery.sent");
  if (sent && report.providerMessageId === history.providerMessageId) return routeOf(sent);

  const holders = copiesOf(history).map(({ route }) => route);
  const sendsBy = (provider: string | undefined) => (name: string) =>
    routes.find((route) => route.name === name)?.POSTPROOF_MAIL_PROVIDER === provider;
  return (
    holders.find(sendsBy(report.provider)) ?? holders.find(sendsBy(undefined)) ?? holders[0] ?? tried.at(-1)
  );
}
