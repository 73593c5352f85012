import type { Diagnosis } from "../../contract/diagnosis.ts";
import type { RouteState } from "../../deliveries/routes/read.ts";
import { diagnoseBounce, diagnoseDeferral } from "./bounce.ts";
import type { Circumstances } from "./circumstances.ts";
import { diagnosisOf } from "./diagnosis-of.ts";
import { type Event, eventsOf, type History, lastAnswer, lastOf } from "./history.ts";
import { underSuppression } from "./suppression.ts";
import { diagnoseEnded, diagnoseWaiting } from "./unsent.ts";

export const isWaiting = ({ status }: Pick<History, "status">) => status === "queued" || status === "sending";

/** `routes` matter only for mail that is waiting. */
export function diagnose(attempt: History, now: Circumstances, routes: RouteState[]): Diagnosis {
  if (now.verificationState === "notice") return diagnoseNotice(attempt, now, routes);
  return diagnoseClosed(attempt, now) ?? underSuppression(diagnoseOpen(attempt, now, routes), attempt, now);
}

const diagnoseOpen = (attempt: History, now: Circumstances, routes: RouteState[]) =>
  diagnoseAccepted(attempt, now) ??
  (isWaiting(attempt) ? diagnoseWaiting(attempt, now, routes) : diagnoseEnded(attempt, now));

/** Its delivery is judged as that of any mail. But it has no link that could run out, and nobody can resend it. */
function diagnoseNotice(attempt: History, now: Circumstances, routes: RouteState[]): Diagnosis {
  const status = attempt.status === "expired" ? "sent" : attempt.status;
  const { code, title } = diagnoseOpen({ ...attempt, status }, { ...now, hasExpired: false }, routes);
  const facts = [
    code !== "accepted_not_opened" && code !== "waiting" && `${title}.`,
    lastAnswer(attempt, "delivery.retried", "delivery.failed", "provider.deferred", "provider.bounced"),
  ];
  if (isWaiting(attempt)) return diagnosisOf("notice_waiting", ...facts);
  if (code === "accepted_not_opened") return diagnosisOf("notice_sent");
  return diagnosisOf("notice_undelivered", ...facts);
}

function diagnoseClosed(attempt: History, now: Circumstances): Diagnosis | undefined {
  if (now.verificationState === "verified") {
    if (now.hostNotTold) {
      const cause = now.anyWorkerIsLive
        ? lastAnswer(attempt, "webhook.retried", "webhook.failed")
        : "No worker is running.";
      return diagnosisOf("host_not_told", cause);
    }
    const proof = lastOf(attempt, "token.consumed")?.reason;
    const whileCurrent = now.isReverify ? "reverified" : "verified";
    const wording = now.laterAddress === "another" ? "verified_and_changed" : whileCurrent;
    return diagnosisOf(wording, `The person used ${proof ? `this mail's ${proof}` : "another mail"}.`);
  }
  if (attempt.status === "confirmed") {
    return diagnosisOf("verified", "This mail's code was entered for another request that asked the same.");
  }
  if (now.verificationState === "cancelled") {
    if (!now.wasSetSince) return diagnosisOf("cancelled");
    return diagnosisOf(now.laterAddress === "same" ? "set_to_this_address" : "set_to_another_address");
  }
  if (now.isReverify && now.verificationState === "replaced") {
    const hasMoved = now.laterAddress === "another";
    return diagnosisOf("reverify_replaced", hasMoved && "The user has another address now.");
  }
  if (attempt.reason === "verified" || now.provenByAnother) return diagnosisOf("proven_by_another");
  if (now.verificationState === "replaced") return diagnosisOf("replaced");
  return attempt.status === "revoked" ? diagnosisOf("superseded") : undefined;
}

/** An event that names no route may be of any. */
const shareRoute = (one: Event, other: Event) => !one.route || !other.route || one.route === other.route;

/** What the person did outranks what the relay said: an opened link shows that the mail arrived. */
function diagnoseAccepted(attempt: History, now: Circumstances): Diagnosis | undefined {
  const opened = lastOf(attempt, "link.opened");
  const bounces = eventsOf(attempt, "provider.bounced");
  // Reports come in any order, so a bounce is final, but only for the copy that its own route carried.
  const standing = {
    ...attempt,
    events: attempt.events.filter((event) => !bounces.some((bounce) => shareRoute(bounce, event))),
  };
  const report = lastOf(standing, "provider.delivered", "provider.complained");
  const deferral = lastOf(standing, "provider.deferred");
  if (!(opened ?? report ?? deferral ?? lastOf(standing, "delivery.sent", "provider.accepted"))) {
    const bounce = bounces.at(-1);
    const mayStillArrive = isWaiting(attempt) || lastOf(standing, "delivery.uncertain");
    return bounce && !mayStillArrive ? diagnoseBounce(bounce) : undefined;
  }

  if (attempt.status === "expired" || (now.hasExpired && attempt.status !== "queued")) {
    const cameLate = attempt.events.some(({ reason }) => reason === "expired" || reason === "dead");
    return diagnosisOf(
      "expired_before_use",
      cameLate && "Someone tried it too late, so the mail did arrive.",
    );
  }
  if (now.metCodeBudget && now.codeBudgetIsSpent) {
    return diagnosisOf("budget_spent", "Too many codes were tried for this address. Links still work.");
  }
  if (now.triedWrongCodes) return diagnosisOf("wrong_codes");
  if (opened || now.openedLiveLink)
    return diagnosisOf(
      "opened_not_confirmed",
      !opened && "It was the link of another mail of this verification.",
    );
  if (lastOf(standing, "provider.complained")) return diagnosisOf("complained");
  if (!report && deferral) return diagnoseDeferral(deferral);
  return diagnosisOf(
    now.usedAnotherMail ? "only_another_opened" : "accepted_not_opened",
    report && "The provider reports that the recipient's server took it.",
  );
}
