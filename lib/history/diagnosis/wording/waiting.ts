import type { Wording } from "./wording.ts";

const STILL_TRYING =
  "Your verification email is delayed, and we are still trying to send it. Sorry for the wait.";

/** Mail that waits for its turn, or for another try of its own. */
export const WAITING = {
  waiting: {
    severity: "pending",
    title: "Waiting to be sent",
    explanation:
      "The request is stored and a worker is running. The mail is in line, or on its way to the relay.",
    next_step: "Wait a moment. If it stays here, look at the queue on the overview.",
    reply: "Your verification email is on its way and should arrive in a few minutes.",
  },
  waiting_after_refusal: {
    code: "waiting",
    severity: "warning",
    title: "Waiting for another try",
    explanation:
      "The last try failed for a cause on our side. The route is not resting, and the mail is tried again by itself.",
    next_step: "Wait a minute. If the same answer comes again, give it to the operator.",
    reply: STILL_TRYING,
  },
  greylisted: {
    severity: "warning",
    title: "Greylisted: told to try again later",
    explanation:
      "The mail server deferred the mail, as many do with a new sender. It is tried again by itself.",
    next_step: "Wait: this usually clears within 15 minutes. A resend would be deferred too.",
    reply:
      "A mail server asked us to try again shortly, and we are doing so. The email usually arrives within 15 minutes.",
  },
  mailbox_full_for_now: {
    code: "mailbox_full",
    severity: "warning",
    title: "Mailbox full",
    explanation:
      "The mail server deferred the mail because the mailbox has no room. It is tried again by itself.",
    next_step: "Ask the person to make room. A resend would be deferred too.",
    reply:
      "Your mailbox is full, so our email cannot be delivered yet. Please make some room; we are still trying.",
  },
  refusal_unclear: {
    severity: "warning",
    title: "Refused, for a cause that we cannot place",
    explanation:
      "The relay refused the mail without showing whether that is about us or about this mail. It is tried again by itself, and fails if the relay takes other mail and still refuses this one.",
    next_step: "Read the relay's answer. If it is about our account or set-up, give it to the operator.",
    reply: STILL_TRYING,
  },
  recipient_stalled: {
    severity: "warning",
    title: "No answer for this recipient",
    explanation:
      "The relay did not answer in time for this recipient's domain. The mail is tried again by itself.",
    next_step: "Wait, and ask the person to check what comes after the @. A resend would wait too.",
    reply: STILL_TRYING,
  },
  connection_lost: {
    severity: "warning",
    title: "The last try broke off",
    explanation:
      "The connection to the relay broke before the mail was handed over. The mail is tried again by itself.",
    next_step: "Wait a moment. If it recurs, ask the operator to run `postproof doctor`.",
    reply: STILL_TRYING,
  },
} satisfies Record<string, Wording>;
