import { Counter, Gauge, Registry } from "@prometheus-io/client";
import { DURATION_BOUNDS } from "../../base/durations.ts";
import { FAILURE_CLASSES, failureClassOf } from "../../events/failure-class.ts";
import { millisecondsOf } from "../../observability/counters.ts";
import type { Readings, Total } from "./read.ts";
import { addRoutes, isOfRoute } from "./routes.ts";

// Prometheus misses the first rise of a series that it has never seen at zero. So these, which alerts use, start at zero.
const ALWAYS_SHOWN: Record<string, string[]> = {
  "attempt.created": [""],
  "delivery.sent": [""],
  "delivery.retried": ["secret_missing"],
  "delivery.failed": ["waited_too_long"],
  "token.consumed": ["link", "code"],
  "webhook.sent": ["verification.verified"],
  "request.refused": ["public_mail"],
};

/** Events are named like `delivery.sent`. Of the other counters, only a route's have a dot. */
const isEvent = (total: Total) => total.name.includes(".") && !isOfRoute(total);

function addCounters(registers: Registry[], { apps, totals }: Readings) {
  const addCounter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ name: `postproof_${name}_total`, help, labelNames, registers });
  const events = addCounter("events", "Events, by type and reason.", "app", "event", "reason");
  const failures = addCounter("failures", "Failures, by whose they are.", "app", "class");
  const purged = addCounter("purged", "Records that the purge has removed.", "purge");

  function add(labels: { app?: string }, total: Total) {
    const failureClass = failureClassOf(total);
    if (failureClass) failures.inc({ ...labels, class: failureClass }, total.count);
    if (isEvent(total)) events.inc({ ...labels, event: total.name, reason: total.label }, total.count);
    if (total.name === "purged") purged.inc({ purge: total.label }, total.count);
  }

  events.inc({ event: "call.shed", reason: "" }, 0);
  for (const failureClass of ["database", "internal"]) failures.inc({ class: failureClass }, 0);
  for (const total of totals) add({}, total);
  for (const { labels, totals } of apps) {
    for (const [event, reasons] of Object.entries(ALWAYS_SHOWN)) {
      for (const reason of reasons) events.inc({ ...labels, event, reason }, 0);
    }
    for (const failureClass of FAILURE_CLASSES) {
      if (failureClass !== "database") failures.inc({ ...labels, class: failureClass }, 0);
    }
    for (const total of totals) add(labels, total);
  }
}

/** The client's own histogram takes single observations only, so this one hands the registry its sums. */
function addHistogram(registry: Registry, { apps }: Readings, counter: string, name: string, help: string) {
  const values = apps.flatMap(({ labels, totals }) => {
    const upTo = (of: string, bound = Infinity) =>
      totals
        .filter((total) => total.name === of && Number(total.label) <= bound)
        .reduce((sum, total) => sum + total.count, 0);
    return [
      ...DURATION_BOUNDS.map((bound) => ({
        metricName: `${name}_bucket`,
        labels: { ...labels, le: bound === Infinity ? "+Inf" : bound },
        value: upTo(counter, bound),
      })),
      { metricName: `${name}_sum`, labels, value: upTo(millisecondsOf(counter)) / 1000 },
      { metricName: `${name}_count`, labels, value: upTo(counter) },
    ];
  });
  const histogram = { name, get: async () => ({ name, help, type: "histogram", values }) };
  registry.registerMetric(histogram as unknown as Gauge);
}

/** The readings in Prometheus's text format. */
export async function renderMetrics(readings: Readings) {
  const { apps, purges, workers } = readings;
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({ name: `postproof_${name}`, help, labelNames, registers: [registry] });

  addCounters([registry], readings);
  addRoutes(registry, readings);
  addHistogram(
    registry,
    readings,
    "seconds_to_send",
    "postproof_time_to_send_seconds",
    "From the request until the relay accepts.",
  );
  addHistogram(
    registry,
    readings,
    "seconds_to_confirm",
    "postproof_time_to_confirm_seconds",
    "From the request until the person confirms.",
  );
  const waitingMail = gauge("waiting_mail", "Mail that is queued or being sent.", "app");
  const oldestMail = gauge("oldest_waiting_mail_seconds", "Age of the oldest waiting mail.", "app");
  const waitingWebhooks = gauge("waiting_webhooks", "Webhooks that the host app has yet to accept.", "app");
  for (const { labels, mail, webhooks } of apps) {
    waitingMail.set(labels, mail?.depth ?? 0);
    oldestMail.set(labels, mail?.oldestSeconds ?? 0);
    waitingWebhooks.set(labels, webhooks?.depth ?? 0);
  }
  gauge("workers", "Workers that are alive.").set(workers);
  const lag = gauge("purge_lag_seconds", "Time since the purge last caught up.", "purge");
  for (const { name, seconds } of purges) lag.set({ purge: name }, seconds);
  return { text: await registry.metrics(), contentType: registry.contentType };
}
