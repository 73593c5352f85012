import { type Evidence, fingerprintOf, type Story } from "./evidence.ts";
import type { Call } from "./history.ts";
import type { Write } from "./rows.ts";

/** What is wrong, and whose story shows it. */
export type Breach = { what: string; story?: Story; person?: number };

export type Rule = (evidence: Evidence) => Iterable<Breach> | AsyncIterable<Breach>;

export const MAX_COPIES = 3;

export const FINAL = ["confirmed", "expired", "revoked"];

/** Without an answer, or with a 503, a call may or may not have taken effect. */
export const isUndecided = (call: Call) => call.status === 0 || call.status === 503;

export const mayHaveWorked = (call: Call) => call.status < 400 || isUndecided(call);

export const asksForMail = (call: Call) => ["request", "resend", "renew"].includes(call.operation);

export const offersProof = (call: Call) => call.operation === "confirm" || call.operation === "press";

export const movesTo = (story: Story, status: string) => story.moves.filter((move) => move.after === status);

export const eventsOf = (story: Story, type: string) => story.events.filter((event) => event.type === type);

export const isByThen = (write: Write | undefined, then: Write) =>
  write !== undefined && (write.id < then.id || write.tx === then.tx);

/** Whether its link was dead, and its verification past reviving, by the write `then`. */
export const hasEndedBy = (story: Story, then: Write, { closingOf }: Evidence) =>
  isByThen(closingOf(story.verification), then) &&
  story.moves.some((move) => FINAL.includes(move.after ?? "") && isByThen(move, then));

/** `signup` and `change` both decide the user's address. A `reverify` meets only its like, and a notice nothing. */
export function contestOf({ id, user_id, verification: { purpose } }: Story) {
  if (purpose === "notice") return id;
  return `${user_id} ${purpose === "reverify"}`;
}

/** The attempts that can end this one or be ended by it, oldest first. It is among them. */
export const rivalsOf = (story: Story, { storiesOfUser }: Evidence) =>
  storiesOfUser(story.user_id).filter((other) => contestOf(other) === contestOf(story));

/** "Wrong address?" is a cancel, where the person typed the address. */
export const cancels = (call: Call, { verification }: Story) =>
  call.operation === "cancel" || (call.operation === "correct" && verification.purpose !== "reverify");

/**
 * Whether its own user had made it needless by the write `end`: with a rival's newer attempt or success, a cancel, or
 * an address that was set or, for a `reverify`, changed. Nothing withdraws a notice.
 */
export function isWithdrawn(story: Story, evidence: Evidence, end: Write) {
  const { verification, born } = story;
  if (verification.purpose === "notice") return false;
  const isOvertaken = rivalsOf(story, evidence).some(
    (other) =>
      other !== story &&
      other.writes.some(
        (write) =>
          (write.kind === "attempt" || write.after === "confirmed") &&
          write.id > born &&
          isByThen(write, end),
      ),
  );
  if (isOvertaken || end.after !== "revoked") return isOvertaken;
  const written = evidence.addressWritesOf(story.user_id).find(({ tx }) => tx === end.tx);
  if (verification.purpose === "reverify" && written && written.after !== fingerprintOf(verification.email))
    return true;
  const causes = written
    ? evidence
        .callsOf(story.person)
        .filter((call) => call.operation === "setUser" && call.app === verification.app)
    : evidence.callsAbout(verification).filter((call) => cancels(call, story));
  return verification.state === "cancelled" && causes.some(mayHaveWorked);
}

/** A batch's items share one correlation ID, but not one person. No call asks for a notice. */
export const callThatMade = (story: Story, { callsOf }: Evidence) =>
  story.verification.purpose === "notice"
    ? undefined
    : callsOf(story.person).find((call) => call.correlationId === story.correlation_id && asksForMail(call));
