import type { AttemptEntry } from "../../contract/attempts.ts";
import type { Diagnosis, DiagnosisCode } from "../../contract/diagnosis.ts";
import type { Circumstances } from "./circumstances.ts";
import { WORDING } from "./wording.ts";

type History = Pick<AttemptEntry, "status" | "reason" | "events">;

export function diagnosisOf(code: DiagnosisCode, ...facts: (string | false | null | undefined)[]): Diagnosis {
  const wording = WORDING[code];
  return { code, ...wording, explanation: [wording.explanation, ...facts.filter(Boolean)].join(" ") };
}

const WHILE_WAITING: Record<string, DiagnosisCode> = {
  relay_unreachable: "relay_down",
  connection_lost: "relay_down",
  relay_tls: "relay_tls",
  relay_auth: "relay_refuses_password",
  sender_refused: "relay_refuses_sender",
  deferred: "greylisted",
  secret_missing: "worker_fault",
  internal_error: "worker_fault",
  no_reply: "outcome_uncertain",
  worker_lost: "outcome_uncertain",
};

const ONCE_FAILED: Record<string, DiagnosisCode> = {
  mailbox_unknown: "mailbox_unknown",
  mailbox_full: "mailbox_full",
  smtputf8_unsupported: "address_unsupported",
  waited_too_long: "gave_up",
  too_many_tries: "gave_up",
  outcome_unknown: "outcome_uncertain",
};

export function diagnose(attempt: History, now: Circumstances): Diagnosis {
  return diagnoseClosed(attempt, now) ?? diagnoseArrived(attempt, now) ?? diagnoseDelivery(attempt, now);
}

const lastOf = ({ events }: History, ...types: string[]) =>
  events.findLast(({ type }) => types.includes(type));

function lastAnswer(attempt: History, ...types: string[]) {
  const detail = attempt.events.findLast((event) => types.includes(event.type) && event.detail)?.detail;
  return detail && `The last answer was: “${detail}”`;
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
    return diagnosisOf("verified", `The person used ${proof ? `this mail's ${proof}` : "another mail"}.`);
  }
  if (now.verificationState === "cancelled") return diagnosisOf("cancelled");
  if (attempt.reason === "verified" || now.provenByAnother)
    return diagnosisOf("superseded", "That one proved the address.");
  if (now.verificationState === "replaced") return diagnosisOf("replaced");
  return attempt.status === "revoked" ? diagnosisOf("superseded") : undefined;
}

/** What the person did outranks what the relay said: an opened link shows that the mail arrived. */
function diagnoseArrived(attempt: History, now: Circumstances): Diagnosis | undefined {
  const opened = lastOf(attempt, "link.opened");
  const report = lastOf(attempt, "provider.delivered", "provider.complained");
  // A bounce is final: reports come in any order.
  if (!opened && lastOf(attempt, "provider.bounced")) {
    return diagnosisOf("bounced_later", lastAnswer(attempt, "provider.bounced"));
  }
  const wasAccepted = Boolean(
    opened ?? report ?? lastOf(attempt, "delivery.sent", "provider.accepted", "provider.deferred"),
  );
  if (!wasAccepted) return undefined;

  if (attempt.status === "expired" || (now.hasExpired && attempt.status !== "queued")) {
    const cameLate = attempt.events.some(({ reason }) => reason === "expired" || reason === "dead");
    return diagnosisOf(
      "expired_before_use",
      cameLate && "Someone tried it too late, so the mail did arrive.",
    );
  }
  if (now.codeTrouble === "code_budget_spent") {
    return diagnosisOf("budget_spent", "Too many codes were tried for this address. Links still work.");
  }
  if (now.codeTrouble) return diagnosisOf("wrong_codes");
  if (opened) return diagnosisOf("opened_not_confirmed");
  if (!report && lastOf(attempt, "provider.deferred")) {
    return diagnosisOf("greylisted", lastAnswer(attempt, "provider.deferred"));
  }
  return diagnosisOf(
    "accepted_not_opened",
    report?.type === "provider.delivered" && "The provider reports that the recipient's server took it.",
    report?.type === "provider.complained" && "The recipient reported it as spam.",
  );
}

function diagnoseDelivery(attempt: History, now: Circumstances): Diagnosis {
  const answer = lastAnswer(attempt, "delivery.retried", "delivery.uncertain", "delivery.failed");
  const reason = attempt.reason ?? "";
  if (reason === "suppressed") {
    const cause =
      lastOf(attempt, "delivery.failed")?.detail === "complaint"
        ? "was reported as spam"
        : "bounced for good";
    return diagnosisOf("suppressed", `An earlier mail to it ${cause}.`);
  }
  if (attempt.status === "failed") return diagnosisOf(ONCE_FAILED[reason] ?? "mail_refused", answer);
  // Only a send of unknown outcome expires without a sign that it was accepted.
  if (attempt.status === "expired")
    return diagnosisOf("outcome_uncertain", "They have since expired.", answer);
  if (!now.anyWorkerIsLive) return diagnosisOf("no_worker");
  return diagnosisOf(WHILE_WAITING[reason] ?? "waiting", answer);
}
