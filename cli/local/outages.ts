import type { Fault, OUTAGES, Outage } from "../../lib/testing/faults.ts";

/** How the local relay treats everyone. */
export type Behaviour = {
  /** It takes connections, and never greets. */
  silent?: true;
  /** Its refusal at each of these steps. */
  signIn?: string;
  sender?: string;
  /** Every recipient has this fault. */
  fault?: Fault;
  connections?: number;
  mailsPerSecond?: number;
  reply?: string;
};

const rejecting = (at: Fault["at"], reply: string): Behaviour => ({ fault: { kind: "reject", at, reply } });

// As real relays do, most of them refuse us with a 5xx, and at a step where it seems to be about the mail.
const NAMED: Record<(typeof OUTAGES)[number], Behaviour> = {
  down: {},
  "no-greeting": { silent: true },
  "refuse-greeting": rejecting("recipient", "504 5.5.2 Helo command rejected: need fully-qualified hostname"),
  "refuse-password": { signIn: "535 5.7.8 Wrong password" },
  "refuse-sender": { sender: "550 5.7.1 Sender is not allowed" },
  "refuse-relaying": rejecting("recipient", "550 5.1.2 Relay not allowed."),
  "refuse-quota": rejecting("data", "550 5.4.5 Daily user sending limit exceeded"),
  "refuse-rate": rejecting("data", "550 Too many requests. You can only make 2 requests per second."),
  "refuse-account": rejecting("data", "554 Message rejected: Sending paused for this account."),
  "hang-up": { fault: { kind: "drop", delivered: false } },
};

export function behaviourOf(outage: Outage | undefined): Behaviour {
  if (outage === undefined) return {};
  if (typeof outage === "string") return NAMED[outage];
  return outage.kind === "limit" ? outage : { fault: { ...outage } };
}
