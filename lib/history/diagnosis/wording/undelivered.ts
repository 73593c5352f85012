import type { Wording } from "./wording.ts";

const OTHER_ADDRESS = "Please check the spelling of your address, or try another one.";
const BOUNCED = "The relay accepted the mail, but the provider then reported that it could not be delivered.";
const OUR_BOUNCE =
  "Our email to you was turned back because of a fault on our side. Sorry about that. Please ask for a new one later, or use another address meanwhile.";
const NEVER_LEFT =
  "A fault kept your verification email from going out. Sorry about that. Please ask for a new one.";
const LIFT_AT_PROVIDER = {
  next_step:
    "If the person says that the mailbox works, ask the operator to take it off that list at the provider, then resend.",
  reply:
    "Our email provider has paused email to your address. Please confirm that the address is right and that you want our email.",
};

/** Mail that did not arrive, or may not have. */
export const UNDELIVERED = {
  mailbox_unknown: {
    severity: "fault",
    title: "Mailbox unknown",
    explanation:
      "The mail server says that this mailbox does not exist. The address may be mistyped, or its account closed.",
    next_step: "Ask the person to check the spelling, or to use another address. A resend would fail too.",
    reply: `Your mail provider told us that this address does not exist. ${OTHER_ADDRESS}`,
  },
  mailbox_full: {
    severity: "fault",
    title: "Mailbox full",
    explanation: "The mail server refused the mail because the mailbox has no room.",
    next_step: "Ask the person to make room, then resend.",
    reply:
      "Your mailbox is full, so our email could not be delivered. Please make some room, then ask for a new one.",
  },
  mail_refused: {
    severity: "fault",
    title: "Mail refused by policy",
    explanation: "The mail server refused the mail for good, without saying that the mailbox is unknown.",
    next_step:
      "Read the server's reply. If many people at this domain are refused, ask the operator to check SPF, DKIM and DMARC.",
    reply:
      "A mail server refused our email to you. Please ask your mail administrator to allow it, or try another address.",
  },
  refused_by_provider: {
    code: "mail_refused",
    severity: "fault",
    title: "Suppressed by the provider",
    explanation:
      "The provider refused the mail, because the address is on the provider's own suppression list.",
    ...LIFT_AT_PROVIDER,
  },
  address_unsupported: {
    severity: "fault",
    title: "The relay cannot mail this address",
    explanation: "The address has letters outside ASCII before the @, and our relay does not offer SMTPUTF8.",
    next_step: "Ask the person for another address, or the operator for a relay with SMTPUTF8.",
    reply:
      "We cannot yet send to addresses with accented or non-Latin letters before the @. Please try another address.",
  },
  gave_up: {
    severity: "fault",
    title: "Gave up waiting",
    explanation: "The mail could not be sent for hours, so it was given up.",
    next_step: "Check on the overview that mail leaves again, then resend.",
    reply: NEVER_LEFT,
  },
  tried_too_often: {
    code: "gave_up",
    severity: "fault",
    title: "Gave up trying",
    explanation: "The mail was tried as often as is allowed, and no route took it.",
    next_step: "Give the operator the last answer. Resend once they have mended its cause.",
    reply: NEVER_LEFT,
  },
  failed: {
    code: "gave_up",
    severity: "fault",
    title: "Delivery failed",
    explanation: "The mail is not tried again.",
    next_step: "Give the operator the reason in the timeline.",
    reply: NEVER_LEFT,
  },
  outcome_uncertain: {
    severity: "warning",
    title: "Outcome uncertain",
    explanation:
      "A try broke off when the relay may already have taken the mail. If it arrived, its link and code work.",
    next_step: "Ask the person to look, in spam too. If nothing came, resend.",
    reply:
      "We cannot tell whether our email reached you. Please check your inbox and spam folder; if you find several copies, any of them works. If there is none, ask for a new one.",
  },
  uncertain_and_expired: {
    code: "outcome_uncertain",
    severity: "warning",
    title: "Outcome uncertain",
    explanation:
      "A try broke off when the relay may already have taken the mail. Its link and code have since expired.",
    next_step: "Resend. After more than a week, the person has to start again in the app.",
    reply:
      "We cannot tell whether our email reached you, and it has since expired. Please ask for a new one.",
  },
  suppressed: {
    severity: "fault",
    title: "Suppressed",
    explanation: "No mail was sent, because the address was suppressed.",
    next_step:
      "If the person says that the mailbox works and they want the mail, lift the suppression, then resend.",
    reply:
      "We paused email to your address because an earlier one bounced or was marked as spam. Please confirm that the address is right and that you want our email, and we will send it again.",
  },
  suppression_over: {
    code: "suppressed",
    severity: "warning",
    title: "No longer suppressed",
    explanation: "The suppression has ended, so mail to this address leaves again.",
    next_step: "Unless a newer mail has gone out, resend, or have the person ask for one.",
    reply: "We can send email to your address again. Please ask for a new verification email.",
  },
  complained: {
    code: "accepted_not_opened",
    severity: "warning",
    title: "Reported as spam",
    explanation: "The mail arrived, and its recipient reported it as spam.",
    next_step: "Ask the person whether the address is theirs, and whether they want the mail.",
    reply:
      "Our email was marked as spam. If you asked for it, please look in your spam folder and use the link in it.",
  },
  bounced_later: {
    severity: "fault",
    title: "Bounced later",
    explanation: BOUNCED,
    next_step:
      "Read the provider's reason. If many people at this domain are refused, ask the operator to check SPF, DKIM and DMARC.",
    reply: "Our email to you came back as undeliverable. Please ask for a new one, or try another address.",
  },
  bounced_as_unknown: {
    code: "bounced_later",
    severity: "fault",
    title: "Bounced later",
    explanation: `${BOUNCED} The mailbox does not exist.`,
    next_step: "Ask the person to check the spelling, or to use another address.",
    reply: `Our email came back because the address does not exist. ${OTHER_ADDRESS}`,
  },
  bounced_as_full: {
    code: "bounced_later",
    severity: "fault",
    title: "Bounced later",
    explanation: `${BOUNCED} The mailbox has no room.`,
    next_step: "Ask the person to make room, then resend.",
    reply: "Our email came back because your mailbox is full. Please make some room, then ask for a new one.",
  },
  withheld_by_provider: {
    code: "bounced_later",
    severity: "fault",
    title: "Bounced later",
    explanation:
      "The provider took the mail and did not send it, because the address is on the provider's own suppression list.",
    ...LIFT_AT_PROVIDER,
  },
  sender_blocked: {
    severity: "fault",
    title: "Bounced because of our sender",
    explanation:
      "The mail bounced, and the answer is about us: our sender, our IP address or how much we send. It says nothing against the address.",
    next_step: "Give the operator the answer. Resend once they have mended its cause.",
    reply: OUR_BOUNCE,
  },
  sender_unregistered: {
    severity: "fault",
    title: "Our sender is not registered with Apple",
    explanation:
      "The address is one of Apple's private relay, which forwards mail only from senders that are registered with Apple.",
    next_step:
      "Ask the operator to register the sender, `MAIL_FROM` and the provider's bounce domain, in Apple's developer account. Then resend.",
    reply: OUR_BOUNCE,
  },
} satisfies Record<string, Wording>;
