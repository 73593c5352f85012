import type { MailProvider } from "../contract/states.ts";
import { genericSettings } from "./generic/settings.ts";
import { mailgunSettings } from "./mailgun/settings.ts";
import { postmarkSettings } from "./postmark/settings.ts";
import { resendSettings } from "./resend/settings.ts";
import { sendgridSettings } from "./sendgrid/settings.ts";
import { sesSettings } from "./ses/settings.ts";

/** What one provider or another adds to a route's settings. */
export const providerRouteSettings = { ...sesSettings.route, ...mailgunSettings.route };

/** Each is a list, and turns one provider's reports on. */
export const reportSettings = {
  ...sesSettings.reports,
  ...postmarkSettings.reports,
  ...sendgridSettings.reports,
  ...mailgunSettings.reports,
  ...resendSettings.reports,
  ...genericSettings.reports,
};

export const REPORT_SETTING_OF = {
  ses: "POSTPROOF_SES_TOPIC_ARN",
  postmark: "POSTPROOF_POSTMARK_WEBHOOK_SECRET",
  sendgrid: "POSTPROOF_SENDGRID_WEBHOOK_KEY",
  mailgun: "POSTPROOF_MAILGUN_WEBHOOK_SECRET",
  resend: "POSTPROOF_RESEND_WEBHOOK_SECRET",
  generic: "POSTPROOF_GENERIC_WEBHOOK_SECRET",
} satisfies Record<MailProvider, keyof typeof reportSettings>;
