import type { Diagnosis, DiagnosisCode } from "../../contract/diagnosis.ts";
import type { Circumstances } from "./circumstances.ts";
import { diagnosisOf } from "./diagnosis-of.ts";
import { type History, lastOf } from "./history.ts";

/** The person can finish with the mail that they have. */
const NEEDS_NO_MAIL: DiagnosisCode[] = ["opened_not_confirmed", "wrong_codes", "budget_spent"];

/** What to do about a mail depends on whether the next one would leave, which is a fact of its address now. */
export function underSuppression(own: Diagnosis, attempt: History, now: Circumstances): Diagnosis {
  if (NEEDS_NO_MAIL.includes(own.code)) return own;
  const cause = lastOf(attempt, "address.suppressed")?.reason;
  if (!now.suppression) {
    const isOver = own.code === "suppressed" || (cause && now.suppressionWasLifted);
    return isOver
      ? { ...diagnosisOf("suppression_over", `What came before: ${own.explanation}`), code: own.code }
      : own;
  }
  const saysSo = cause === "mailbox_unknown" && ["mailbox_unknown", "bounced_later"].includes(own.code);
  if (own.code === "suppressed" || saysSo) return own;
  const { next_step, reply } = diagnosisOf("suppressed");
  const explanation = `${own.explanation} The address is suppressed now, so no further mail leaves for it.`;
  return { ...own, explanation, next_step, reply };
}
