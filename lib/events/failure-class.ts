export const FAILURE_CLASSES = ["database", "provider", "invalid_token", "internal"] as const;
export type FailureClass = (typeof FAILURE_CLASSES)[number];

const FAILED_TRIES = new Set(["delivery.retried", "delivery.uncertain", "delivery.failed"]);
const OUR_OWN_FAULTS = new Set(["secret_missing", "lease_lost", "internal_error", "worker_lost"]);
// No try was made, or each try has been counted already.
const NO_FAILED_TRY = new Set(["suppressed", "waited_too_long", "outcome_unknown"]);

/** Whose failure a counter counts, if it counts one. */
export function failureClassOf({ name, label }: { name: string; label: string }): FailureClass | undefined {
  if (name === "fault") return label === "database" ? "database" : "internal";
  if (name === "token.rejected") return "invalid_token";
  if (name === "provider.bounced") return "provider";
  if (!FAILED_TRIES.has(name) || NO_FAILED_TRY.has(label)) return undefined;
  return OUR_OWN_FAULTS.has(label) ? "internal" : "provider";
}
