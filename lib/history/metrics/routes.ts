import { Counter, Gauge, type Registry } from "@prometheus-io/client";
import type { Outcome } from "../../providers/outcome.ts";
import type { Readings } from "./read.ts";

const OUTCOMES: Outcome["kind"][] = ["sent", "retry", "failed", "uncertain"];

/** A route's counters are labelled with its name, a space and one word. */
export const isOfRoute = ({ name }: { name: string }) => name.startsWith("route.");

export function addRoutes(registry: Registry, { apps, totals: shared }: Readings) {
  const about = (name: string, help: string, ...labelNames: string[]) => ({
    name: `postproof_route_${name}`,
    help,
    labelNames: ["app", "route", ...labelNames],
    registers: [registry],
  });
  const up = new Gauge(about("up", "1 while the route takes mail, and 0 while it rests."));
  const resting = new Gauge(about("resting", "1 for the reason for which the route rests.", "reason"));
  const tries = new Counter(about("tries_total", "Tries, by how they ended.", "outcome"));
  const rests = new Counter(about("rests_total", "Times that the route was made to rest.", "reason"));

  for (const { labels, routes, totals } of apps) {
    for (const { name: route, rest } of routes) {
      up.set({ ...labels, route }, rest ? 0 : 1);
      if (rest) resting.set({ ...labels, route, reason: rest.reason }, 1);
      for (const outcome of OUTCOMES) tries.inc({ ...labels, route, outcome }, 0);
    }
    // A rest of the whole route counts for each app that uses it.
    const ofItsRoutes = shared.filter(({ label }) => routes.some(({ name }) => label.startsWith(`${name} `)));
    for (const { name, label, count } of [...totals, ...ofItsRoutes].filter(isOfRoute)) {
      const [route = "", word = ""] = label.split(" ");
      if (name === "route.tries") tries.inc({ ...labels, route, outcome: word }, count);
      if (name === "route.rested") rests.inc({ ...labels, route, reason: word }, count);
    }
  }
}
