import type { AttemptsPage } from "../../packages/client/src/index.ts";

/** Where the chain from the app's request to the inbox broke. */
export type Break =
  | "never-requested"
  | "refused"
  | "contract"
  | "no-worker"
  | "backlog"
  | "relay-refused"
  | "relay-stalled"
  | "ended"
  | "not-in-inbox"
  | "no-mail"
  | "unexpected-mail"
  | "no-event";

export type History = Pick<AttemptsPage, "attempts" | "refusals">;

const causeOf = ({ reason, detail }: { reason: string | null; detail: string | null }) =>
  [reason, detail && `(${detail})`].filter(Boolean).join(" ");

/** The history as text. It comes from the redacted API, so it is safe in a report. */
export function formatTimeline({ attempts, refusals }: History): string {
  const lines = [
    ...attempts.flatMap((attempt) => [
      `Attempt ${attempt.id} to ${attempt.masked_email}: ${attempt.status}, reference ${attempt.correlation_id}`,
      ...attempt.events.map((event) => `  ${event.at}  ${event.type}  ${causeOf(event)}`.trimEnd()),
    ]),
    ...refusals.map(
      (refusal) => `Refused at ${refusal.at}: ${causeOf(refusal)}, reference ${refusal.correlation_id}`,
    ),
  ];
  return lines.join("\n") || "Postproof has no attempt and no refusal on record.";
}

export class ChainError extends Error {
  override readonly name = "ChainError";
  readonly where: Break;
  readonly timeline: string;

  constructor(where: Break, explanation: string, history?: History) {
    const timeline = history ? formatTimeline(history) : "";
    super(`[${where}] ${explanation}\n\n${timeline}`.trimEnd());
    this.where = where;
    this.timeline = timeline;
  }
}

export const brokenAt = (where: Break, explanation: string, ...attempts: History["attempts"]) =>
  new ChainError(where, explanation, { attempts, refusals: [] });
