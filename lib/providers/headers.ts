import type { Route } from "../config/routes.ts";
import type { MailProvider } from "../contract/states.ts";
import { dateText } from "./mime.ts";
import type { OutgoingMail } from "./transport.ts";

/** The name under which a provider echoes the attempt's ID. Postmark allows 20 characters, and SES no dot. */
export const ATTEMPT_TAG = "postproof_attempt";

/** The same for the name of the route that a try took. */
export const ROUTE_TAG = "postproof_route";

type HeadersOf = (mail: OutgoingMail, route: Route) => Record<string, string>;

const OFF = { settings: { enable: 0 } };

// A tracked link would hand the token to the provider's redirector.
const HEADERS: Record<MailProvider, HeadersOf> = {
  // Its tracking is turned off on the link itself.
  ses: ({ attemptId }, { name, POSTPROOF_SES_CONFIGURATION_SET: set }) => ({
    "X-SES-MESSAGE-TAGS": `${ATTEMPT_TAG}=${attemptId}, ${ROUTE_TAG}=${name}`,
    ...(set && { "X-SES-CONFIGURATION-SET": set }),
  }),
  postmark: ({ attemptId }, { name }) => ({
    [`X-PM-Metadata-${ATTEMPT_TAG}`]: attemptId,
    [`X-PM-Metadata-${ROUTE_TAG}`]: name,
    "X-PM-KeepID": "true",
    "X-PM-TrackLinks": "None",
    "X-PM-TrackOpens": "false",
  }),
  sendgrid: ({ attemptId }, { name }) => ({
    // Indented, so that the line has spaces between its tokens to be folded at.
    "X-SMTPAPI": JSON.stringify(
      {
        unique_args: { [ATTEMPT_TAG]: attemptId, [ROUTE_TAG]: name },
        filters: { clicktrack: OFF, opentrack: OFF },
      },
      null,
      1,
    ).replace(/\s+/g, " "),
  }),
  mailgun: ({ attemptId }, { name }) => ({
    "X-Mailgun-Variables": JSON.stringify({ [ATTEMPT_TAG]: attemptId, [ROUTE_TAG]: name }),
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
export const providerHeaders = (route: Route, mail: OutgoingMail) =>
  route.POSTPROOF_MAIL_PROVIDER && HEADERS[route.POSTPROOF_MAIL_PROVIDER](mail, route);
