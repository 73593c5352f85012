import type { Wording } from "./wording.ts";

const OUR_FAULT =
  "Your verification email is held up by a fault on our side. We are fixing it, and the email will go out by itself once we have. Sorry for the wait.";

/** Mail that waits because of us. */
export const OURS = {
  no_worker: {
    severity: "fault",
    title: "No worker running",
    explanation: "The request is stored, but no worker is running, so no mail leaves for anyone.",
    next_step: "Ask the operator to start `postproof worker`. The mail then leaves by itself: do not resend.",
    reply: OUR_FAULT,
  },
  worker_fault: {
    severity: "fault",
    title: "The worker cannot build the mail",
    explanation: "The worker lacks the secret that this request was made under, or its template failed.",
    next_step:
      "Ask the operator to search the worker's log for the correlation ID, and to check `POSTPROOF_SECRET`.",
    reply: OUR_FAULT,
  },
  relay_down: {
    severity: "fault",
    title: "Relay down",
    explanation: "The mail relay cannot be reached, fails, or breaks off the connection.",
    next_step:
      "Ask the operator to check the provider's status and the route's address; `postproof doctor` tries every route.",
    reply: OUR_FAULT,
  },
  relay_tls: {
    severity: "fault",
    title: "No secure connection to the relay",
    explanation: "We and the relay cannot agree on TLS, or its certificate is not trusted.",
    next_step: "Ask the operator to check the route's host and port, and the relay's certificate.",
    reply: OUR_FAULT,
  },
  relay_refuses_greeting: {
    severity: "fault",
    title: "Relay refuses our greeting",
    explanation: "The relay does not accept the name by which we introduce ourselves.",
    next_step: "Ask the operator to set the route's `POSTPROOF_SMTP_EHLO_NAME` to a full host name of ours.",
    reply: OUR_FAULT,
  },
  relay_refuses_password: {
    severity: "fault",
    title: "Relay refuses our password",
    explanation: "The relay does not accept our sign-in.",
    next_step:
      "Ask the operator to correct the route's user and password, or its API key, and to restart the workers.",
    reply: OUR_FAULT,
  },
  relay_refuses_sender: {
    severity: "fault",
    title: "Relay refuses our sender",
    explanation: "The relay will not send from our address.",
    next_step: "Ask the operator to verify the domain of `MAIL_FROM` with the mail provider.",
    reply: OUR_FAULT,
  },
  relay_refuses_relaying: {
    severity: "fault",
    title: "Relay will not relay for us",
    explanation: "The relay does not let us send through it, or blocks our IP address.",
    next_step:
      "Ask the operator to check that the route signs in, and that the relay allows the workers' IP addresses.",
    reply: OUR_FAULT,
  },
  relay_quota_spent: {
    severity: "fault",
    title: "Our sending quota is spent",
    explanation: "The provider says that we have sent as much mail as it allows.",
    next_step: "Ask the operator to have the quota raised, or to add another route.",
    reply: OUR_FAULT,
  },
  relay_limits_rate: {
    severity: "warning",
    title: "Relay limits our rate",
    explanation: "We sent faster than the provider allows, so we pause.",
    next_step: "Wait a moment. If it lasts, ask the operator to have the provider's limit raised.",
    reply:
      "We are sending more email than we may just now, so yours is delayed on our side. It will go out by itself. Sorry for the wait.",
  },
  relay_refuses_account: {
    severity: "fault",
    title: "Relay refuses our account",
    explanation: "The provider has paused our account, or does not allow it to send this mail.",
    next_step: "Ask the operator to look at the account with the mail provider.",
    reply: OUR_FAULT,
  },
  relay_refuses_all: {
    severity: "fault",
    title: "Relay refuses our mail",
    explanation:
      "The relay has refused several unrelated recipients in a row, for a cause that we cannot place.",
    next_step: "Give the operator the relay's answer.",
    reply: OUR_FAULT,
  },
} satisfies Record<string, Wording>;
