import { type Evidence, personOf, type Story } from "./evidence.ts";
import type { Call } from "./history.ts";
import type { Write } from "./rows.ts";

/** What is wrong, and whose story shows it. */
export type Breach = { what: string; story?: Story; person?: number };

export type Rule = (evidence: Evidence) => Iterable<Breach> | AsyncIterable<Breach>;

export const MAX_COPIES = 3;

export const FINAL = ["confirmed", "expired", "revoked"];

/** Without an answer, or with a 503, a call may or may not have taken effect. */
export const isUndecided = (call: Call) => call.status === 0 || call.status === 503;

export const asksForMail = (call: Call) => call.operation === "request" || call.operation === "resend";

export const offersProof = (call: Call) => call.operation === "confirm" || call.operation === "press";

export const movesTo = (story: Story, status: string) => story.moves.filter((move) => move.after === status);

export const eventsOf = (story: Story, type: string) => story.events.filter((event) => event.type === type);

/** Whether its own user had made it needless by the write `end`: with a newer attempt, a success or a cancel. */
export function isWithdrawn(story: Story, { storiesOfUser, callsOf }: Evidence, end: Write) {
  const { email, state } = story.verification;
  const isByThen = ({ id, tx }: Write) => id < end.id || tx === end.tx;
  const isOvertaken = storiesOfUser(story.user_id).some(
    (other) =>
      other !== story &&
      other.writes.some(
        (write) =>
          (write.kind === "attempt" ? write.id > story.born : write.after === "confirmed") && isByThen(write),
      ),
  );
  const wasCancelled = callsOf(personOf(email)).some((call) => call.operation === "cancel");
  return isOvertaken || (end.after === "revoked" && wasCancelled && state === "cancelled");
}

/** The calls that may have made the attempt. A batch's items share one correlation ID, but not one person. */
export const originOf = (story: Story, calls: Call[]) =>
  calls.find((call) => call.correlationId === story.correlation_id && asksForMail(call));
