import type { Attempt } from "../../packages/client/src/index.ts";
import { type Break, brokenAt } from "./chain-error.ts";
import type { Inbox, InboxMail } from "./inbox.ts";
import { eventsOf } from "./outbox-contract.ts";
import { poll } from "./poll.ts";

export type Mail = InboxMail & {
  /** Reading it throws where the mail carries no link. */
  readonly link: string;
  readonly token: string;
  /** Reading it throws where the mail carries no code. */
  readonly code: string;
  attempt: Attempt;
};

export type DeliveryWatch = {
  inbox: Inbox;
  refresh(attempt: Attempt): Promise<Attempt>;
  /** Whether the test has set a fault of its own that ends, so that refusals on the way are no failure. */
  expectsRetries(): boolean;
  timeoutMs: number;
};

// An inbox has the mail before it says 250, so this only allows for a relay in between.
const INBOX_GRACE_MS = 2000;
// One refusal can come from a stale connection. Two show that the relay means it.
const REFUSALS_TOLERATED = 1;

export function toMail(mail: InboxMail, attempt: Attempt): Mail {
  const link = /^https?:\/\/\S+\/v\/\w+$/m.exec(mail.text)?.[0];
  const parts = { link, token: link?.split("/").at(-1), code: /^\d{6}$/m.exec(mail.text)?.[0] };
  const result = { ...mail, attempt };
  for (const [name, value] of Object.entries(parts)) {
    const missing = () => {
      const cause =
        attempt.purpose === "notice" ? "It is the notice of a change." : "Check the request's `method`.";
      throw new Error(`This mail carries no ${name}. ${cause}`);
    };
    Object.defineProperty(result, name, value ? { value, enumerable: true } : { get: missing });
  }
  return result as Mail;
}

/** Why the mail will not come, where that is known. After the deadline (`last`) it always is. */
function breakOf(
  { status, events, diagnosis: { code } }: Attempt,
  patient: boolean,
  last: boolean,
): Break | undefined {
  const steps = events.filter(({ type }) => type.startsWith("delivery."));
  const inFlight = steps.at(-1)?.type === "delivery.claimed";
  // What a route said no longer counts once the mail has gone on to another, or waits only for its turn.
  const said = code === "waiting" ? [] : steps.filter(({ route }) => route === steps.at(-1)?.route);
  const refusals = said.filter(({ type }) => type !== "delivery.claimed").length;
  // Mail is not tried while every route rests, so only its diagnosis tells of the refusal.
  const everyRouteRests = code.startsWith("relay_") && !inFlight;
  if (code === "suppressed") return "refused";
  if (code === "no_worker" || code === "worker_fault") return "no-worker";
  if (status === "failed") return "relay-refused";
  // A try that was claimed before the end may still deliver.
  if (["revoked", "expired"].includes(status) && !inFlight) return "ended";
  if (refusals > REFUSALS_TOLERATED && !patient) return "relay-refused";
  if (!last) return undefined;
  if (refusals > 0 || everyRouteRests) return "relay-refused";
  return inFlight ? "relay-stalled" : "backlog";
}

function explain(where: Break, { diagnosis }: Attempt, timeoutMs: number) {
  if (where === "relay-stalled") return `The relay has not answered within ${timeoutMs} ms.`;
  if (where === "backlog") return `A worker runs, but has not reached this mail within ${timeoutMs} ms.`;
  return `${diagnosis.title}. ${diagnosis.explanation}`;
}

/** Waits for the attempt's mail. With `settled`, also until no further copy can follow. */
export async function awaitDelivery(queued: Attempt, watch: DeliveryWatch, settled = false) {
  let sentSeenAt: number | undefined;
  let known: Attempt | undefined = queued;
  return poll(watch.timeoutMs, async (last) => {
    // An attempt that is known to be sent need not be read again.
    const attempt = known?.outbox?.sent_at ? known : await watch.refresh(queued);
    known = attempt;
    const sent = Boolean(attempt.outbox?.sent_at);
    const over = sent || !["queued", "sending"].includes(attempt.status);
    const mayHaveArrived = over || (!settled && (last || eventsOf(attempt, "delivery.uncertain").length > 0));
    const mails = mayHaveArrived ? await watch.inbox.mailsOf(attempt, { any: !settled }) : [];
    if (mails.length > 0) return { attempt, mails: mails as [InboxMail, ...InboxMail[]] };

    if (!sent) {
      const where = breakOf(attempt, watch.expectsRetries(), last);
      if (where) throw brokenAt(where, explain(where, attempt, watch.timeoutMs), attempt);
      return undefined;
    }
    sentSeenAt ??= performance.now();
    if (!last && performance.now() - sentSeenAt < INBOX_GRACE_MS) return undefined;
    const explanation = `The relay accepted the mail, but it is not in the inbox at ${watch.inbox.url}. Check that SMTP_URL leads there.`;
    throw brokenAt("not-in-inbox", explanation, attempt);
  });
}
