import type { Settings } from "../config/settings.ts";
import type { MailProvider } from "../contract/states.ts";
import { dateText } from "../mail/mime.ts";
import type { VerificationMail } from "../mail/verification-mail.ts";

/** The name under which a provider echoes the attempt's ID. Postmark allows 20 characters, and SES no dot. */
export const ATTEMPT_TAG = "postproof_attempt";

type HeadersOf = (mail: VerificationMail, settings: Settings) => Record<string, string>;

const OFF = { settings: { enable: 0 } };

// A tracked link would hand the token to the provider's redirector.
const HEADERS: Record<MailProvider, HeadersOf> = {
  // Its tracking is turned off on the link itself.
  ses: ({ attemptId }, { POSTPROOF_SES_CONFIGURATION_SET: set }) => ({
    "X-SES-MESSAGE-TAGS": `${ATTEMPT_TAG}=${attemptId}`,
    ...(set && { "X-SES-CONFIGURATION-SET": set }),
  }),
  postmark: ({ attemptId }) => ({
    [`X-PM-Metadata-${ATTEMPT_TAG}`]: attemptId,
    "X-PM-KeepID": "true",
    "X-PM-TrackLinks": "None",
    "X-PM-TrackOpens": "false",
  }),
  sendgrid: ({ attemptId }) => ({
    // Indented, so that the line has spaces between its tokens to be folded at.
    "X-SMTPAPI": JSON.stringify(
      { unique_args: { [ATTEMPT_TAG]: attemptId }, filters: { clicktrack: OFF, opentrack: OFF } },
      null,
      1,
    ).replace(/\s+/g, " "),
  }),
  mailgun: ({ attemptId }) => ({
    "X-Mailgun-Variables": JSON.stringify({ [ATTEMPT_TAG]: attemptId }),
    "X-Mailgun-Track": "no",
    "X-Mailgun-Track-Clicks": "no",
  }),
  // It refuses a key that comes again with other content, so every try bears the same date.
  resend: ({ outboxId, requestedAt }) => ({
    "Resend-Idempotency-Key": outboxId,
    Date: dateText(requestedAt),
  }),
  generic: () => ({}),
};

/** What ties the chosen provider's reports to this mail, even where the send's outcome is unknown. */
export const providerHeaders = (settings: Settings, mail: VerificationMail) =>
  settings.POSTPROOF_MAIL_PROVIDER && HEADERS[settings.POSTPROOF_MAIL_PROVIDER](mail, settings);
