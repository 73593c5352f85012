import type { Wording } from "./wording.ts";

/** What became of the verification, apart from its delivery. */
export const VERIFICATION = {
  accepted_not_opened: {
    severity: "pending",
    title: "Accepted but never opened",
    explanation: "The relay accepted the mail. Nobody has opened its link or tried its code.",
    next_step: "Ask the person to look in spam and quarantine, and to check the address. Then resend.",
    reply:
      "We sent your verification email. Please check your spam or junk folder, and that we have the right address. If you cannot find it, ask for a new one.",
  },
  only_another_opened: {
    code: "accepted_not_opened",
    severity: "pending",
    title: "Accepted, and not yet opened",
    explanation:
      "The relay accepted this mail, and it has not been used. Another mail of this verification was opened or tried, so mail does arrive.",
    next_step: "Point the person to the newest mail.",
    reply:
      "We sent you a new verification email. Please use the newest one, since older ones may no longer work.",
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
    explanation: "The codes that were entered match no mail that counts for this verification.",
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
  shared_budget_spent: {
    code: "budget_spent",
    severity: "warning",
    title: "Budget spent",
    explanation: "The call was turned away, because a limit was reached.",
    next_step:
      "Wait for the limit to reopen. It is not the address's own, so Reset budgets does not lift it.",
    reply: "We were getting too many requests just then. Please wait a little and try again.",
  },
  budget_reopened: {
    code: "budget_spent",
    severity: "closed",
    title: "Budget open again",
    explanation: "The call was turned away for a limit, which has since been reset or has run out.",
    next_step: "Ask the person to try again.",
    reply: "We had paused your tries for a while. That is over, so please try again.",
  },
  unknown_link: {
    code: "request_refused",
    severity: "warning",
    title: "Link not recognised",
    explanation: "Someone opened a link that belongs to no mail.",
    next_step:
      "Ask for the person's address and search for it. Their mail's own link or code may still work.",
    reply:
      "The link that you opened was incomplete or too old. Please press the button in our newest email, or ask for a new one.",
  },
  expired_before_use: {
    severity: "closed",
    title: "Expired before use",
    explanation: "The mail was sent, but its link and code ran out before anyone confirmed.",
    next_step: "Resend. After more than a week, the person has to start again in the app.",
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
  reverify_replaced: {
    code: "replaced",
    severity: "closed",
    title: "Replaced by another request",
    explanation:
      "The user then confirmed another request, which ended this one for good. This one was never confirmed.",
    next_step:
      "Look at the user's other mail. To go on with this action, they have to start it again in the app.",
    reply:
      "This request ended when another one was confirmed. If you still need it, please repeat it in the app.",
  },
  proven_by_another: {
    code: "superseded",
    severity: "closed",
    title: "Verified by another request",
    explanation: "The user proved this address through another request, which ended this one.",
    next_step: "Look at the user's confirmed attempt.",
    reply: "You confirmed this address with another of our emails, so this one is no longer needed.",
  },
  superseded: {
    severity: "closed",
    title: "Superseded by a newer mail",
    explanation: "Another mail to the same user took the place of this one.",
    next_step: "Look at the user's newest attempt.",
    reply: "Please use the newest verification email we sent you. Older ones may no longer work.",
  },
  cancelled: {
    severity: "closed",
    title: "Cancelled",
    explanation:
      "The host app or support cancelled this verification, or the person pressed “Wrong address?”. Its links and codes are dead.",
    next_step: "The person has to start again in the app.",
    reply: "This verification was cancelled. Please start again, and we will send you a new email.",
  },
  set_to_this_address: {
    code: "cancelled",
    severity: "success",
    title: "Set by the host app",
    explanation:
      "This verification has ended, and the host app has itself set the user's address. This address is now the verified one.",
    next_step: "Nothing is left to do here.",
    reply: "Your email address already counts as verified, so you do not need the link or code that we sent.",
  },
  set_to_another_address: {
    code: "cancelled",
    severity: "closed",
    title: "Ended, and the user has another address",
    explanation:
      "This verification has ended, and the host app has itself set the user's address. Another address is now the verified one.",
    next_step: "If the person wants this address, they have to ask for it again in the app.",
    reply: "Your account now has another email address. To use this one, please change it in the app.",
  },
  verified_and_changed: {
    code: "verified",
    severity: "closed",
    title: "Verified, and since changed",
    explanation: "The address was proven, but the user has another one now.",
    next_step:
      "Look at the user's newer mail. If the person did not make the change, secure the account in the app.",
    reply:
      "This address was verified, and the email address of your account has since been changed. If that was not you, please tell us at once.",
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
  reverified: {
    code: "verified",
    severity: "success",
    title: "Verified again",
    explanation: "The app asked whether it is still the same person, and got its proof.",
    next_step:
      "Nothing is left to do here, unless the person says that it was not them. Then secure the account in the app.",
    reply: "The request was confirmed from your inbox. If that was not you, please tell us at once.",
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
} satisfies Record<string, Wording>;
