import type { Diagnosis } from "../../contract/diagnosis.ts";
import { REFUSALS_OF_US } from "../../contract/route-reasons.ts";
import type { BounceReason } from "../../contract/states.ts";
import { readReply } from "../../providers/replies/read.ts";
import { diagnosisOf, type WordingName } from "./diagnosis-of.ts";
import { answerIn, type Event } from "./history.ts";

/** The reasons that say whose the fault is. */
const BOUNCES: Partial<Record<BounceReason, WordingName>> = {
  mailbox_unknown: "bounced_as_unknown",
  mailbox_full: "bounced_as_full",
  provider_suppressed: "withheld_by_provider",
  sender_unregistered: "sender_unregistered",
};

const causeOf = ({ detail }: Event) => readReply(detail ?? "", "bounce").cause;

export function diagnoseBounce(bounce: Event): Diagnosis {
  const cause = causeOf(bounce);
  const isAboutUs = REFUSALS_OF_US.some((reason) => reason === cause);
  return diagnosisOf(
    BOUNCES[bounce.reason as BounceReason] ?? (isAboutUs ? "sender_blocked" : "bounced_later"),
    bounce.reason === "undetermined" &&
      "The report does not show whether that is about the address or about us.",
    answerIn(bounce),
  );
}

export const diagnoseDeferral = (deferral: Event): Diagnosis =>
  diagnosisOf(
    causeOf(deferral) === "mailbox_full" ? "mailbox_full_for_now" : "greylisted",
    answerIn(deferral),
  );
