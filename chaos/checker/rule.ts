import type { Evidence, Story } from "./evidence.ts";
import type { Call } from "./history.ts";

/** What is wrong, and whose story shows it. */
export type Breach = { what: string; story?: Story; person?: number };

export type Rule = (evidence: Evidence) => Iterable<Breach> | AsyncIterable<Breach>;

export const FINAL = ["confirmed", "expired", "revoked"];

/** Without an answer, or with a 503, a call may or may not have taken effect. */
export const isUndecided = (call: Call) => call.status === 0 || call.status === 503;

export const asksForMail = (call: Call) => call.operation === "request" || call.operation === "resend";

export const offersProof = (call: Call) => call.operation === "confirm" || call.operation === "press";

export const movesTo = (story: Story, status: string) => story.moves.filter((move) => move.after === status);

export const eventsOf = (story: Story, type: string) => story.events.filter((event) => event.type === type);

/** The calls that may have made the attempt. A batch's items share one correlation ID, but not one person. */
export const originOf = (story: Story, calls: Call[]) =>
  calls.find((call) => call.correlationId === story.correlation_id && asksForMail(call));
