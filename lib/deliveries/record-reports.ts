import { localPartOf } from "../base/address.ts";
import type { Caller } from "../base/caller.ts";
import { scrub } from "../base/redact.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import { type NewEvent, recordEvents } from "../events/record.ts";
import type { Report } from "../providers/report.ts";
import type { Services } from "../services.ts";
import { copiesOf, routeOf, routeOfReport } from "./copies.ts";
import {
  type DeliveryHistory,
  locateReported,
  providerIdOf,
  type Reported,
  readDeliveryHistories,
} from "./locate-reported.ts";
import { type Bounce, markBounced, markReported } from "./reported-transitions.ts";
import { type SuppressionCause, suppressAddresses } from "./suppressions/suppress.ts";
import type { AcceptedMail } from "./transitions.ts";

export type ReceivedReport = Report & { provider?: string; caller: Caller };

type Step = DeliveryHistory["steps"][number];

// A provider tries for days, and each deferral may be worded anew.
const MAX_DEFERRALS = 10;

/** Whether a report adds to what its provider has said. This alone makes repeats and late arrivals harmless. */
function isNews({ type, reason, detail }: Step, said: Step[]): boolean {
  const same = said.filter((earlier) => earlier.type === type);
  if (type === "provider.accepted") return said.length === 0;
  if (type !== "provider.deferred") return !same.some((earlier) => earlier.reason === reason);
  const isOver = said.some((earlier) => earlier.type !== type && earlier.type !== "provider.accepted");
  return !isOver && same.length < MAX_DEFERRALS && !same.some((earlier) => earlier.detail === detail);
}

function eventOf(
  attempt: Reported,
  route: string,
  { type, reason, detail, caller }: ReceivedReport,
): NewEvent {
  return {
    attempt,
    type,
    caller,
    route,
    reason: type === "provider.bounced" ? reason : undefined,
    // A bounce may quote the mail, whose code is no longer known here.
    detail:
      scrub(detail ?? "", [attempt.action, localPartOf(attempt.email)]).replace(
        /(?<![\w.-])\d{6}(?![\w-])/g,
        "***",
      ) || undefined,
  };
}

/**
 * Adds each report to its attempt's history. Any report shows that the provider has the mail, so no repeat of it
 * leaves. A bounce fails the attempt, unless another route has it too. None confirms, and the link goes on working.
 */
export function recordReports(services: Services, reports: ReceivedReport[]) {
  return services.db.transaction(async (tx): Promise<("recorded" | "ignored" | Locked)[]> => {
    const targets = await locateReported(tx, reports);
    const histories = await readDeliveryHistories(
      tx,
      targets.flatMap((attempt) => (attempt?.locked ? [attempt.id] : [])),
    );
    const events: NewEvent[] = [];
    const firstHeard: AcceptedMail[] = [];
    const bounces = new Map<string, Bounce>();
    const suppressions: SuppressionCause[] = [];

    const results = reports.map((report, index) => {
      const attempt = targets[index];
      if (attempt && !attempt.locked) return LOCKED;
      const history = attempt && histories.get(attempt.id);
      const route = history && routeOfReport(report, history, services.settings.routes);
      if (!route) return "ignored";
      const event = eventOf(attempt, route, report);
      const step = { type: event.type, reason: event.reason ?? null, detail: event.detail ?? null, route };
      const said = history.steps.filter((one) => routeOf(one) === route && one.type.startsWith("provider."));
      if (!isNews(step, said)) return "ignored";
      history.steps.push(step);
      events.push(event);

      const others = copiesOf(history).filter((copy) => copy.route !== route);
      const isElsewhere = others.some(({ state }) => state === "taken" || state === "sending");
      const isBounce = event.type === "provider.bounced";
      if (isBounce && isElsewhere) return "recorded";
      if (said.length === 0) {
        const id = providerIdOf(report);
        const isSafe = !isElsewhere && !id?.toLowerCase().includes(attempt.email.toLowerCase());
        firstHeard.push({ id: attempt.id, providerMessageId: isSafe ? id : undefined });
        bounces.delete(attempt.id);
      }
      if (isBounce && !bounces.has(attempt.id)) {
        const mayHaveArrived = others.some(({ state }) => state === "uncertain");
        const reason = mayHaveArrived ? "outcome_unknown" : (report.reason ?? "undetermined");
        bounces.set(attempt.id, { ...event, reason });
      }
      if (event.type === "provider.complained") suppressions.push({ ...event, reason: "complaint" });
      // A mailbox whose owner has used the mail is not dead.
      else if (event.reason === "mailbox_unknown" && history.status !== "confirmed") {
        suppressions.push({ ...event, reason: "mailbox_unknown" });
      }
      return "recorded";
    });

    recordEvents(services, tx, events);
    markReported(tx, firstHeard);
    await markBounced(services, tx, [...bounces.values()]);
    suppressAddresses(services, tx, suppressions);
    return results;
  });
}
