import { type SmtpHeaders, tagsOf } from "../headers.ts";

const OFF = { settings: { enable: 0 } };

export const sendgridHeaders: SmtpHeaders = (mail, route) => {
  const options = { unique_args: tagsOf(mail, route), filters: { clicktrack: OFF, opentrack: OFF } };
  // Indented, so that the line has spaces between its tokens to be folded at.
  return { "X-SMTPAPI": JSON.stringify(options, null, 1).replace(/\s+/g, " ") };
};
