import { type Outcome, outcomeOfError, type SmtpError } from "../outcome.ts";
import type { TryControl } from "../transport.ts";
import type { Pool } from "./pool.ts";
import { queueIdOf } from "./queue-id.ts";
import type { Session } from "./session.ts";

export type Envelope = { from: string; to: string; message: Buffer };

/** The state of one try, over all the sessions that it takes. */
type Try = { control: TryControl; cutOffCause?: string; interrupt(cause: string): void };

/** A relay that takes commands in a batch may hold all its answers back until the last, so silence shows no step. */
const isStalledAtSender = (session: Session) => !session.hasAnswered && !session.extensions.has("PIPELINING");

/** Undefined where a session that had served before turns out to be gone, which says nothing of relay or mail. */
async function sendOn(
  session: Session,
  pool: Pool,
  envelope: Envelope,
  own: Try,
): Promise<Outcome | undefined> {
  if (!session.extensions.has("SMTPUTF8") && /\P{ASCII}/u.test(envelope.to)) {
    pool.release(session);
    const detail = "The address is not ASCII, and the relay does not offer SMTPUTF8";
    return { kind: "failed", reason: "smtputf8_unsupported", detail };
  }
  let stage = "envelope" as "envelope" | "withheld" | "handed_over";
  own.interrupt = (cause) => session.abort(cause);
  own.control.onEnvelope?.();
  try {
    const info = await session.send(envelope.from, envelope.to, envelope.message, () => {
      stage = own.control.mayHandOver() ? "handed_over" : "withheld";
      if (stage === "withheld") session.abort("The mail was withheld");
    });
    pool.release(session);
    return {
      kind: "sent",
      detail: info.response,
      providerMessageId: queueIdOf(info.response) ?? info.serverMessageId,
    };
  } catch (thrown) {
    const error = thrown as SmtpError;
    const isAtSender = error.command === "MAIL FROM";
    // After a refusal of our sender, a new session may fare better: its sign-in is fresh.
    if (error.responseCode && !isAtSender) pool.resetAndRelease(session);
    else session.abort("The try failed");

    if (stage === "withheld") return { kind: "retry", reason: "lease_lost" };
    if (stage === "handed_over" || (own.cutOffCause && error.responseCode))
      return outcomeOfError(error, stage);
    if (own.cutOffCause) {
      const reason = isStalledAtSender(session) ? "relay_unreachable" : "recipient_stalled";
      return { kind: "retry", reason, detail: own.cutOffCause };
    }
    // Relays limit the mails of one session, and say so under any code.
    const isUsedUp = error.responseCode === 421 || /\b(session|connection)\b/i.test(error.response ?? "");
    const isGone = !session.hasAnswered || (isAtSender && isUsedUp);
    return session.mails > 1 && isGone ? undefined : outcomeOfError(error, stage);
  } finally {
    own.interrupt = () => {};
  }
}

/** Makes one try within the deadline, and never rejects. */
export async function tryToSend(
  pool: Pool,
  envelope: Envelope,
  control: TryControl,
  seconds: number,
): Promise<Outcome> {
  const own: Try = { control, interrupt() {} };
  function cutOff(cause: string) {
    own.cutOffCause ??= cause;
    own.interrupt(cause);
  }
  const deadline = setTimeout(cutOff, seconds * 1000, `No answer in ${seconds} s`);
  control.onCutOff(cutOff);
  try {
    while (!own.cutOffCause) {
      const { session: acquiring, cancel } = pool.acquire();
      own.interrupt = cancel;
      const session = await acquiring;
      if (own.cutOffCause) pool.release(session);
      else {
        const outcome = await sendOn(session, pool, envelope, own);
        if (outcome) return outcome;
      }
    }
    return { kind: "retry", reason: "relay_unreachable", detail: own.cutOffCause };
  } catch (error) {
    const { message, code } = error as SmtpError;
    // Where a host has several addresses and all refuse, Node.js gives only a code.
    return outcomeOfError(message ? (error as SmtpError) : { message: String(code) }, "connecting");
  } finally {
    clearTimeout(deadline);
    own.interrupt = () => {};
  }
}
