import type { Diagnosis } from "../contract/diagnosis.ts";
import type { EventType } from "../events/record.ts";
import type { Refusal } from "./search/refusals.ts";
import type { AttemptView } from "./views.ts";

export type Step = {
  at: string;
  /** Since the step before; null for the first. */
  gap_seconds: number | null;
  /** Null for what concerns the verification as a whole. */
  attempt_number: number | null;
  type: string;
  title: string;
  severity: Diagnosis["severity"];
  reason: string | null;
  detail: string | null;
  route: string | null;
  correlation_id: string;
};

type Heading = [title: string, severity: Step["severity"]];

const HEADINGS: Record<string, Heading> = {
  "attempt.created": ["Requested", "closed"],
  "outbox.committed": ["Stored in the outbox", "closed"],
  "request.replayed": ["The same request came again", "closed"],
  "request.refused": ["A call was turned away", "warning"],
  "delivery.claimed": ["A worker took the mail", "closed"],
  "delivery.sent": ["The relay accepted the mail", "pending"],
  "delivery.retried": ["The try failed, and will be repeated", "warning"],
  "delivery.uncertain": ["The try ended without an answer", "warning"],
  "delivery.failed": ["Delivery failed", "fault"],
  "provider.accepted": ["The provider has the mail", "pending"],
  "provider.delivered": ["The recipient's server took the mail", "pending"],
  "provider.deferred": ["The recipient's server deferred the mail", "warning"],
  "provider.bounced": ["The provider reported a bounce", "fault"],
  "provider.complained": ["The mail was reported as spam", "fault"],
  "link.opened": ["The link was opened", "pending"],
  "token.consumed": ["Confirmed", "success"],
  "token.rejected": ["A link or code was rejected", "warning"],
  "attempt.expired": ["Expired", "closed"],
  "attempt.revoked": ["Revoked", "closed"],
  "address.suppressed": ["The address was suppressed", "fault"],
  "webhook.queued": ["A webhook was queued", "closed"],
  "webhook.sent": ["The host app took the webhook", "success"],
  "webhook.retried": ["The webhook failed, and will be repeated", "warning"],
  "webhook.failed": ["The webhook was given up", "fault"],
  "support.resent": ["Support asked for this mail", "closed"],
  "support.cancelled": ["Support cancelled the verification", "closed"],
  "support.unsuppressed": ["Support lifted the suppression", "closed"],
  "budgets.reset": ["Support reset the address's budgets", "closed"],
} satisfies Record<EventType | "request.refused", Heading>;

/** One story from the events of all attempts and the calls that were turned away, oldest first. */
export function timelineOf(attempts: AttemptView[], refusals: Refusal[]): Step[] {
  const steps = [
    ...attempts.flatMap(({ events, attempt_number }) =>
      events.map((event) => ({ ...event, attempt_number })),
    ),
    ...refusals.map((refusal) => ({
      ...refusal,
      type: "request.refused",
      attempt_number: null,
      route: null,
    })),
  ].sort((a, b) => a.at.localeCompare(b.at));

  return steps.map(({ at, attempt_number, type, reason, detail, route, correlation_id }, index) => {
    const [title, severity] = HEADINGS[type] ?? [type, "closed"];
    const before = steps[index - 1];
    const gap_seconds = before ? (Date.parse(at) - Date.parse(before.at)) / 1000 : null;
    return { at, gap_seconds, attempt_number, type, title, severity, reason, detail, route, correlation_id };
  });
}
