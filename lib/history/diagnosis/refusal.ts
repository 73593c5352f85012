import type { BudgetKind } from "../../budgets/kinds.ts";
import type { RefusalEntry } from "../../contract/attempts.ts";
import type { Diagnosis } from "../../contract/diagnosis.ts";
import { diagnosisOf } from "./diagnosis-of.ts";

const RESETTABLE: BudgetKind[] = [
  "mail_per_address_with_key",
  "mail_per_address_without_key",
  "mail_per_inbox_with_key",
  "mail_per_inbox_without_key",
  "code_per_address",
  "resend",
];

/** Whether "Reset budgets" reopens this budget. */
export const isResettable = (budget: string | null) => RESETTABLE.some((kind) => kind === budget);

const SPENT: Partial<Record<BudgetKind | "batch_items_per_user", string>> = {
  bulk_mail: "Batches have asked for more mail than the route's cap lets it send in time.",
  batch_items_per_user: "One batch held too many items for this user.",
  mail_per_address_with_key: "The app asked for too many mails to this address.",
  mail_per_address_without_key: "Too many mails to this address were asked for without a key.",
  mail_per_inbox_with_key:
    "The app asked for too many mails to this inbox, under any spelling of its address.",
  mail_per_inbox_without_key:
    "Too many mails to this inbox, under any spelling, were asked for without a key.",
  resend: "This verification was resent too often.",
  code_per_address: "Too many codes were tried for this address.",
  request_per_ip: "Too many requests came from the caller's network.",
  confirm_per_ip: "Too many confirmations came from the caller's network.",
  public_mail: "The limit on all mail that is asked for without a key is reached.",
};

const CAUSES: Record<string, string> = {
  domain_not_allowed: "The lists of allowed and denied domains keep this domain out.",
  no_proven_address: "The app asked to prove an address again, and this user has proven none.",
  not_the_proven_address: "The app asked to prove an address again that is not this user's.",
  not_resendable: "It was a resend of a verification that had ended.",
  idempotency_key_reused: "The app used one idempotency key for two different requests.",
};

export function diagnoseRefusal({
  reason,
  detail,
  has_reopened,
}: Pick<RefusalEntry, "reason" | "detail"> & { has_reopened: boolean }): Diagnosis {
  if (has_reopened) return diagnosisOf("budget_reopened");
  if (reason === "rate_limited")
    return diagnosisOf(
      isResettable(detail) ? "budget_spent" : "shared_budget_spent",
      SPENT[detail as BudgetKind],
    );
  if (reason === "unknown_link")
    return diagnosisOf(
      "unknown_link",
      detail === "malformed"
        ? "It was cut short or changed."
        : "It is whole, so its mail was purged or erased, or it was made up.",
    );
  return diagnosisOf(
    "request_refused",
    CAUSES[reason] ?? `The cause: ${reason}${detail ? ` (${detail})` : ""}.`,
  );
}
