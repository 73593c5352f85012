import type { MailState } from "../contract/states.ts";
import { a } from "../db/aliases.ts";
import { bool, pick, type RowOf } from "../db/fields.ts";
import { storedAttempt } from "./attempts-of-users.ts";

// Mail normally leaves within a second. While its route rests it gets no try, so only its age shows the delay.
const DELAYED_AFTER_SECONDS = 8;

const outboxHas = (condition: string) =>
  `(select ${condition} from postproof.email_outbox o where o.aggregate_id = a.id)`;

/** What is read of an attempt `a` to tell what became of its mail. */
export const mailFacts = {
  ...pick(a, "status", "reason"),
  ageSeconds: storedAttempt.ageSeconds,
  /** Revoking overwrites the status, so there the outbox and the history tell. Other attempts skip that work. */
  leftBeforeRevoked: bool(`case when a.status <> 'revoked' then false else
    ${outboxHas("o.sent_at is not null or o.uncertain_tries > 0 or o.lease_owner is not null")} and not exists (
      select from postproof.events e where e.attempt_id = a.id and e.type = 'provider.bounced' offset 0) end`),
};

type MailFacts = RowOf<typeof mailFacts>;

/** Nothing for a revoked attempt whose mail reached nobody. Mail that may have arrived counts as sent. */
function stateOf({ status, reason, ageSeconds, leftBeforeRevoked }: MailFacts): MailState | undefined {
  switch (status) {
    case "queued":
    case "sending":
      return reason !== null || ageSeconds >= DELAYED_AFTER_SECONDS ? "delayed" : "sending";
    case "failed":
      return reason === "outcome_unknown" ? "sent" : "undeliverable";
    case "revoked":
      return leftBeforeRevoked ? "sent" : undefined;
    default:
      return "sent";
  }
}

/** What anybody may know of a verification's mail, from its attempts, newest first. It never gives a cause. */
export function mailOf(attempts: MailFacts[]): { mail: MailState; earlierMailSent: boolean } {
  const [mail = "undeliverable", ...earlier] = attempts.flatMap((attempt) => stateOf(attempt) ?? []);
  return { mail, earlierMailSent: earlier.includes("sent") };
}
