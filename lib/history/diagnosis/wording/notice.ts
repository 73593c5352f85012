import type { Wording } from "./wording.ts";

const CHANGED = "The email address of your account was changed";

/** The mail that tells the former address of a change. Whatever becomes of it, the change stands. */
export const NOTICE = {
  notice_waiting: {
    severity: "pending",
    title: "Notice of a change waits",
    explanation:
      "This mail tells the former address of a change, and has yet to leave. It is tried by itself.",
    next_step: "If it waits for long, check on the overview that mail leaves.",
    reply: `${CHANGED}. If that was not you, please tell us at once.`,
  },
  notice_sent: {
    severity: "success",
    title: "Notice of a change sent",
    explanation:
      "This mail tells the former address of a change. The relay accepted it. It has no link or code.",
    next_step:
      "Nothing is left to do, unless its reader did not make the change. Then secure the account in the app.",
    reply: `${CHANGED}, and we sent a notice to the former one. If that was not you, please tell us at once.`,
  },
  notice_undelivered: {
    severity: "warning",
    title: "Notice of a change not delivered",
    explanation:
      "This mail was to tell the former address of a change, and is not known to have arrived. The change stands.",
    next_step: "It is not sent again. If the change is in doubt, reach the account's owner another way.",
    reply: `${CHANGED}, and our notice may not have reached the former one. If that was not you, please tell us at once.`,
  },
} satisfies Record<string, Wording>;
