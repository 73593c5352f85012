/** What the local relay does to one recipient's mail. */
export type Fault = {
  /** Whether the relay acts at RCPT TO or after the final dot. */
  at?: "recipient" | "data";
  /** How many tries the fault spoils before it clears itself; all of them by default. */
  times?: number;
} & (
  | { kind: "defer" | "reject" /** One SMTP line, such as `451 Try later`. */; reply?: string }
  | { kind: "stall" }
  | { kind: "drop" /** With `false`, the mail is lost too. */; delivered?: boolean }
);

export const OUTAGES = ["down", "no-greeting", "refuse-password", "refuse-sender"] as const;

/** What the local relay does to all mail. */
export type Outage = (typeof OUTAGES)[number];
