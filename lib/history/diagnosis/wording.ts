import type { Diagnosis, DiagnosisCode } from "../../contract/diagnosis.ts";

const OUR_FAULT =
  "Your verification email is held up by a fault on our side. We are fixing it, and the email will go out by itself once we have. Sorry for the wait.";
const USE_NEWEST = "Please use the newest verification email we sent you. Older ones no longer work.";
const OTHER_ADDRESS = "Please check the spelling of your address, or try another one.";

export const WORDING: Record<DiagnosisCode, Omit<Diagnosis, "code">> = {
  waiting: {
    severity: "pending",
    title: "Waiting to be sent",
    explanation:
      "The request is stored and a worker is running. The mail is in line, or on its way to the relay.",
    next_step: "Wait a moment. If it stays here, look at the queue on the overview.",
    reply: "Your verification email is on its way and should arrive in a few minutes.",
  },
  no_worker: {
    severity: "fault",
    title: "No worker running",
    explanation: "The request is stored, but no worker is running, so no mail leaves for anyone.",
    next_step: "Ask the operator to start `postproof worker`. The mail then leaves by itself: do not resend.",
    reply: OUR_FAULT,
  },
  relay_down: {
    severity: "fault",
    title: "Relay down",
    explanation:
      "The mail relay cannot be reached, or breaks off the connection. The mail is tried again by itself.",
    next_step:
      "Ask the operator to check the provider's status and `SMTP_URL`; `postproof doctor` tests both ends.",
    reply: OUR_FAULT,
  },
  relay_tls: {
    severity: "fault",
    title: "No secure connection to the relay",
    explanation:
      "The relay offers no TLS, or its certificate is not valid. The mail is tried again by itself.",
    next_step: "Ask the operator to check the host and port in `SMTP_URL`, and the relay's certificate.",
    reply: OUR_FAULT,
  },
  relay_refuses_password: {
    severity: "fault",
    title: "Relay refuses our password",
    explanation:
      "The relay does not accept our SMTP sign-in, so no mail leaves. The mail is tried again by itself.",
    next_step: "Ask the operator to correct `SMTP_USER` and `SMTP_PASSWORD`, and restart the workers.",
    reply: OUR_FAULT,
  },
  relay_refuses_sender: {
    severity: "fault",
    title: "Relay refuses our sender",
    explanation: "The relay will not send from our address. The mail is tried again by itself.",
    next_step: "Ask the operator to verify the domain of `MAIL_FROM` with the mail provider.",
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
  greylisted: {
    severity: "warning",
    title: "Greylisted: told to try again later",
    explanation:
      "The mail server deferred the mail, as many do with a new sender. It is tried again by itself.",
    next_step: "Wait: this usually clears within 15 minutes. A resend would be deferred too.",
    reply:
      "Your mail provider asked us to try again shortly, and we are doing so. The email usually arrives within 15 minutes.",
  },
  mailbox_unknown: {
    severity: "fault",
    title: "Mailbox unknown",
    explanation: "The mail server says that this mailbox does not exist. The address is probably mistyped.",
    next_step: "Ask the person to check the spelling and enter the address again. A resend would fail too.",
    reply: `Your mail provider told us that the address you entered does not exist. ${OTHER_ADDRESS}`,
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
      "Your mail provider blocked our email. Please ask your mail administrator to allow it, or try another address.",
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
    reply: "A fault kept your verification email from going out. Sorry about that. Please ask for a new one.",
  },
  outcome_uncertain: {
    severity: "warning",
    title: "Outcome uncertain",
    explanation:
      "The try broke off when the relay may already have taken the mail. If it arrived, its link and code work.",
    next_step: "Ask the person to look, in spam too. If nothing came, resend.",
    reply:
      "We cannot tell whether our email reached you. Please check your inbox and spam folder; if you find several copies, any of them works. If there is none, ask for a new one.",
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
  bounced_later: {
    severity: "fault",
    title: "Bounced later",
    explanation:
      "The relay accepted the mail, but the provider then reported that it could not be delivered.",
    next_step: "Read the provider's reason, and ask the person to check the address or use another.",
    reply: `Our email came back as undeliverable. ${OTHER_ADDRESS}`,
  },
  accepted_not_opened: {
    severity: "pending",
    title: "Accepted but never opened",
    explanation: "The relay accepted the mail. Nobody has opened its link or tried its code.",
    next_step: "Ask the person to look in spam and quarantine, and to check the address. Then resend.",
    reply:
      "We sent your verification email. Please check your spam or junk folder, and that the address you entered is right. If you cannot find it, ask for a new one.",
  },
  opened_not_confirmed: {
    severity: "warning",
    title: "Opened but not confirmed",
    explanation:
      "The link was opened, by the person or by a mail scanner, but nobody pressed the button on its page.",
    next_step: "Ask the person to open the link again and press the button. The link still works.",
    reply: "Our email has arrived. Please open the link in it and press the button on the page to finish.",
  },
  wrong_codes: {
    severity: "warning",
    title: "Wrong codes",
    explanation: "The codes that were entered match no mail of this verification.",
    next_step: "The person may be reading a mail from another request. Point them to the newest one.",
    reply: "The code you entered did not match. Please use the code or link in the newest email we sent you.",
  },
  budget_spent: {
    severity: "warning",
    title: "Budget spent",
    explanation: "The call was turned away, because a limit was reached.",
    next_step: "Wait for the limit to reopen. If this is the address's owner, you can reset its budgets.",
    reply:
      "There were too many tries in a short time, so we paused them for your safety. Please wait a little and try again.",
  },
  expired_before_use: {
    severity: "closed",
    title: "Expired before use",
    explanation: "The mail was sent, but its link and code ran out before anyone confirmed.",
    next_step: "Resend. After more than a day, the person has to start again in the app.",
    reply:
      "Your verification email expired before it was used. Please ask for a new one and use it soon after it arrives.",
  },
  replaced: {
    severity: "closed",
    title: "Replaced by another address",
    explanation:
      "The same user then asked to verify another address, which ended this verification for good.",
    next_step: "Look at the user's newer verification.",
    reply:
      "You entered another address after this one. Please use the email we sent to the address you entered last.",
  },
  superseded: {
    severity: "closed",
    title: "Superseded by a newer mail",
    explanation: "Another mail to the same user took the place of this one.",
    next_step: "Look at the user's newest attempt.",
    reply: USE_NEWEST,
  },
  cancelled: {
    severity: "closed",
    title: "Cancelled",
    explanation: "The host app or support cancelled this verification. Its links and codes are dead.",
    next_step: "The person has to start again in the app.",
    reply: "This verification was cancelled. Please start again, and we will send you a new email.",
  },
  verified: {
    severity: "success",
    title: "Verified",
    explanation: "The address is proven.",
    next_step:
      "Nothing is left to do here. If the app still asks for a verification, the fault is in the app.",
    reply:
      "Your email address is verified. If the app still asks you to verify it, please reload the page or sign in again.",
  },
  host_not_told: {
    severity: "fault",
    title: "Verified, but the host app was not told",
    explanation: "The address is proven, but the app's webhook endpoint has not taken the news.",
    next_step: "Ask the app's developers to check the endpoint, then send the webhook again.",
    reply:
      "Your email address is verified, and you need do nothing more. Your account has not caught up yet, and we are fixing that.",
  },
  request_refused: {
    severity: "warning",
    title: "Request refused",
    explanation: "The request was turned away, and no mail was queued.",
    next_step:
      "Ask the person to start again in the app. If it recurs, give the app's developers the correlation ID.",
    reply: "We could not accept that request. Please check the address you entered and start again.",
  },
};
