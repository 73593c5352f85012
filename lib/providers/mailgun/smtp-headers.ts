import { type SmtpHeaders, tagsOf } from "../headers.ts";

export const mailgunHeaders: SmtpHeaders = (mail, route) => ({
  "X-Mailgun-Variables": JSON.stringify(tagsOf(mail, route)),
  "X-Mailgun-Track": "no",
  "X-Mailgun-Track-Clicks": "no",
});
