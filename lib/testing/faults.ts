/** What the local relay does to the mail of one recipient, or of one domain. */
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

export const OUTAGES = [
  "down",
  "no-greeting",
  "refuse-greeting",
  "refuse-password",
  "refuse-sender",
  "refuse-relaying",
  "refuse-quota",
  "refuse-rate",
  "refuse-account",
  "hang-up",
] as const;

/** The relay takes no more than this, and refuses the rest. `reply` is for mail beyond the rate. */
export type Limit = { kind: "limit"; connections?: number; mailsPerSecond?: number; reply?: string };

/** What the local relay does to all mail. */
export type Outage = (typeof OUTAGES)[number] | Fault | Limit;
