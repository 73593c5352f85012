import type { Route } from "../config/routes.ts";
import type { OutgoingMail } from "./transport.ts";

/** The name under which a provider echoes the attempt's ID. Postmark allows 20 characters, and SES no dot. */
export const ATTEMPT_TAG = "postproof_attempt";

/** The same for the name of the route that a try took. */
export const ROUTE_TAG = "postproof_route";

/** What ties a provider's reports to one try of a mail, even where the try's outcome is unknown. */
export const tagsOf = (mail: OutgoingMail, route: Route) => ({
  [ATTEMPT_TAG]: mail.attemptId,
  [ROUTE_TAG]: route.name,
});

/** What a provider's SMTP relay needs, to echo our tags and to track no link: its redirector would learn the token. */
export type SmtpHeaders = (mail: OutgoingMail, route: Route) => Record<string, string>;
