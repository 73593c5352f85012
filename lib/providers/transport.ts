import type { Route } from "../config/routes.ts";
import { REFUSALS_OF_US } from "../contract/route-reasons.ts";
import type { Outcome } from "./outcome.ts";

type Mailbox = { name: string; address: string; domain: string };

/** One mail in parts, since most providers take no ready MIME message. Every try of it has the same. */
export type OutgoingMail = {
  attemptId: string;
  /** The idempotency key, where a provider takes one. */
  outboxId: string;
  /** In angle brackets. */
  messageId: string;
  requestedAt: Date;
  from: Mailbox;
  replyTo: Mailbox | undefined;
  to: string;
  subject: string;
  text: string;
  html: string;
  /** Beyond those that the fields above give. */
  headers: Record<string, string>;
};

/** The worker's say in a try that is under way. */
export type TryControl = {
  /** Asked at the last moment before the mail leaves. On false, nothing leaves. */
  mayHandOver(): boolean;
  /** Called once the session is ready, as the relay is asked about the recipient. */
  onEnvelope?(): void;
  /** Is given a way to end the try at once, in the outcome that its deadline would have given. */
  onCutOff(cutOff: (cause: string) => void): void;
};

/** How one route sends: by SMTP, or by a provider's API. */
export type Transport = {
  /** Makes one try, within the route's deadline, and never rejects. */
  send(mail: OutgoingMail, control: TryControl): Promise<Outcome>;
  /** Sends no mail, and gives the refusal that a try would meet on its way, if it can find one. Never rejects. */
  check(): Promise<Outcome | undefined>;
  /** How many tries it can make at once: the route's setting, or less where the relay allows less. */
  readonly connections: number;
  /** Ends the tries under way, and closes every connection. */
  close(): void;
};

/** The provider honours an idempotency key, by SMTP as by its API, so that a repeat by this route is no copy. */
export const isIdempotent = (route: Route) => route.POSTPROOF_MAIL_PROVIDER === "resend";

/** Lets a try go as far as it can without handing anything over. */
export const WITHHOLD: TryControl = { mayHandOver: () => false, onCutOff() {} };

/** The detail of a try that `close` has ended. */
export const STOPPED = "The worker stopped";

export const isRefusalOfUs = (outcome: Outcome) =>
  outcome.kind === "retry" && REFUSALS_OF_US.some((reason) => reason === outcome.reason);
