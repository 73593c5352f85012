import type { Diagnosis } from "../../contract/diagnosis.ts";
import type { RouteState } from "../../deliveries/routes/read.ts";
import type { GiveUpReason } from "../../deliveries/transitions.ts";
import type { Circumstances } from "./circumstances.ts";
import { diagnosisOf, type WordingName } from "./diagnosis-of.ts";
import { eventsOf, type History, lastAnswer, lastOf } from "./history.ts";
import { RESTS } from "./rests.ts";

/** Reasons for a retry that can be about this one mail. For any other, the state of the route gives the diagnosis. */
const WHILE_WAITING: Record<string, WordingName> = {
  deferred: "greylisted",
  mailbox_full: "mailbox_full_for_now",
  recipient_stalled: "recipient_stalled",
  refusal_unclear: "refusal_unclear",
  connection_lost: "connection_lost",
  secret_missing: "worker_fault",
  internal_error: "worker_fault",
};

/** A bounce has a diagnosis of its own. */
type EndReason = GiveUpReason | "suppressed";

const ONCE_FAILED: Record<EndReason, WordingName> = {
  mailbox_unknown: "mailbox_unknown",
  mailbox_full: "mailbox_full",
  recipient_refused: "mail_refused",
  message_refused: "mail_refused",
  smtputf8_unsupported: "address_unsupported",
  provider_suppressed: "refused_by_provider",
  suppressed: "suppressed",
  waited_too_long: "gave_up",
  too_many_tries: "tried_too_often",
  outcome_unknown: "outcome_uncertain",
};

const answerToTry = (attempt: History) =>
  lastAnswer(attempt, "delivery.retried", "delivery.uncertain", "delivery.failed");

const restOf = ({ name, rest }: RouteState) =>
  rest && `The route ${name} rests: ${RESTS[rest.reason].cause}.`;

/** It looks at the routes first: mail is not tried while they all rest, so its own history may be empty or out of date. */
export function diagnoseWaiting(attempt: History, now: Circumstances, allRoutes: RouteState[]): Diagnosis {
  if (!now.anyWorkerIsLive) return diagnosisOf("no_worker");
  const routes = allRoutes.filter(
    ({ name }) =>
      !attempt.events.some(({ route, reason }) => route === name && reason === "smtputf8_unsupported"),
  );
  const mayHaveArrived = lastOf(attempt, "delivery.uncertain");
  const open = routes.find(({ rest }) => !rest);
  const preferred = routes[0]?.rest;
  if (!open && preferred) {
    return diagnosisOf(
      RESTS[preferred.reason].wording,
      routes.length < allRoutes.length
        ? "The address is not ASCII, and every route that may take it rests. The mail leaves by itself once one recovers."
        : "No route takes mail just now, which is no fault of this address. The mail leaves by itself once one does.",
      mayHaveArrived && "An earlier try ended without an answer, so a copy may have arrived.",
      ...(allRoutes.length > 1 ? routes.map(restOf) : []),
      preferred.detail && `The last answer of the route ${routes[0]?.name} was: “${preferred.detail}”`,
    );
  }
  if (mayHaveArrived)
    return diagnosisOf("outcome_uncertain", "It is tried again by itself.", answerToTry(attempt));

  const lastTry = lastOf(attempt, "delivery.retried");
  const tried = routes.find(({ name }) => name === lastTry?.route);
  // The route has since met the same with other mail, so it was not about this one.
  const wasAboutRoute = tried?.rest?.reason === attempt.reason;
  const own = wasAboutRoute ? undefined : WHILE_WAITING[attempt.reason ?? ""];
  if (own) return diagnosisOf(own, answerToTry(attempt));
  // The route has recovered, or it gives this mail alone an answer that sounds as if it were about us.
  if (lastTry && !tried?.rest) return diagnosisOf("waiting_after_refusal", answerToTry(attempt));
  return diagnosisOf(
    "waiting",
    ...routes.map(restOf),
    open && routes.some(({ rest }) => rest) && `Mail goes by the route ${open.name} meanwhile.`,
  );
}

/** Delivery is over, and nothing shows that the mail was accepted. */
export function diagnoseEnded(attempt: History, now: Circumstances): Diagnosis {
  const reason = attempt.reason as EndReason;
  const failure = lastOf(attempt, "delivery.failed");
  // Whatever ended it, a try that got no answer may have delivered the mail.
  if (lastOf(attempt, "delivery.uncertain")) {
    const bounce = lastOf(attempt, "provider.bounced");
    const cause = failure?.reason && failure.reason !== "outcome_unknown" ? ` (${failure.reason})` : "";
    return diagnosisOf(
      now.hasExpired || attempt.status === "expired" ? "uncertain_and_expired" : "outcome_uncertain",
      `It is not tried again${cause}.`,
      bounce ? `The copy by the route ${bounce.route} bounced.` : answerToTry(attempt),
    );
  }
  if (reason === "suppressed") {
    const cause = failure?.detail === "complaint" ? "was reported as spam" : "bounced for good";
    return diagnosisOf(ONCE_FAILED[reason], `An earlier mail to it ${cause}.`);
  }
  const retries = eventsOf(attempt, "delivery.retried");
  return diagnosisOf(
    // A later release, which may run beside this one, can have more reasons.
    ONCE_FAILED[reason] ?? "failed",
    reason === "waited_too_long" &&
      retries.length === 0 &&
      "It was never offered to a relay, so this says nothing about the address.",
    reason === "recipient_refused" &&
      retries.at(-1)?.reason === "refusal_unclear" &&
      "The relay took other mail, and still refused this one.",
    answerToTry(attempt),
  );
}
