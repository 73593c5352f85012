import type { MailPurpose } from "../contract/states.ts";
import type { MessageKey } from "./language.ts";

const SIGNUP = {
  subject: "mail.subject",
  heading: "mail.heading",
  intro: "mail.intro",
  button: "mail.button",
  notYou: "mail.notYou",
  time: "mail.requestedAt",
  linkTitle: "link.title",
  linkBody: "link.body",
  linkSubmit: "link.submit",
  doneTitle: "verified.title",
  doneBody: "verified.body",
} satisfies Record<string, MessageKey>;

/** The sentences of mail and pages that depend on the purpose. */
export const WORDS_OF_PURPOSE: Record<MailPurpose, Record<keyof typeof SIGNUP, MessageKey>> = {
  signup: SIGNUP,
  change: {
    ...SIGNUP,
    subject: "change.subject",
    heading: "change.heading",
    intro: "change.intro",
    button: "link.submit",
    linkTitle: "change.heading",
    linkBody: "change.intro",
    doneBody: "change.done",
  },
  reverify: {
    ...SIGNUP,
    subject: "reverify.subject",
    heading: "reverify.heading",
    intro: "reverify.intro",
    button: "reverify.button",
    notYou: "reverify.notYou",
    linkTitle: "reverify.heading",
    linkBody: "reverify.intro",
    linkSubmit: "reverify.button",
    doneTitle: "reverify.doneTitle",
    doneBody: "reverify.done",
  },
  notice: {
    ...SIGNUP,
    subject: "notice.subject",
    heading: "notice.heading",
    intro: "notice.intro",
    notYou: "notice.notYou",
    time: "notice.changedAt",
  },
};
