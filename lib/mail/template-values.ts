import { inkOn, LOGO_PATH } from "../config/brand.ts";
import type { Route } from "../config/routes.ts";
import type { Settings } from "../config/settings.ts";
import type { Language } from "../i18n/language.ts";
import type { VerificationMail } from "./verification-mail.ts";

export type TemplateValues = ReturnType<ReturnType<typeof createTemplateValues>>;

// Gmail shows no SVG, and Outlook no WebP. There the name reads better than a broken image.
const MAIL_IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif"];

/** All that a template can use. `docs/pages-and-mail.md` lists these names for operators. */
export function createTemplateValues(settings: Settings) {
  const showsLogo = MAIL_IMAGE_TYPES.includes(settings.POSTPROOF_LOGO_FILE?.type ?? "");
  const logoUrl = showsLogo ? settings.PUBLIC_URL + LOGO_PATH : "";
  const accentTextColor = inkOn(settings.POSTPROOF_ACCENT_COLOR);
  const supportUrl = settings.POSTPROOF_SUPPORT_CONTACT ?? "";
  const support = supportUrl.startsWith("mailto:") ? decodeURIComponent(supportUrl.slice(7)) : supportUrl;

  return (mail: VerificationMail, language: Language, route?: Route) => {
    const { say } = language;
    const app = language.embed(settings.POSTPROOF_APP_NAME);
    const method = mail.token && mail.code ? "both" : mail.token ? "link" : "code";
    const time = language.time(mail.requestedAt);
    const duration = language.duration(mail.lifetimeSeconds);
    return {
      link: mail.token ? `${settings.PUBLIC_URL}/v/${mail.token}` : "",
      code: mail.code ?? "",
      email: mail.to,
      reference: mail.correlationId,
      requested_at: time,
      lifetime: duration,
      language: language.tag,
      direction: language.direction,
      app_name: settings.POSTPROOF_APP_NAME,
      logo_url: logoUrl,
      accent_color: settings.POSTPROOF_ACCENT_COLOR,
      accent_text_color: accentTextColor,
      support,
      support_url: supportUrl,
      // SES strips `ses:no-track` from the body, which would break a signature of ours.
      ses: route?.POSTPROOF_MAIL_PROVIDER === "ses" && !route.POSTPROOF_DKIM_KEY_FILE,
      words: {
        subject: say("mail.subject", { app }),
        heading: say("mail.heading"),
        intro: say("mail.intro", { app }),
        button: say("mail.button"),
        open_link: say("mail.openLink"),
        copy_link: say("mail.copyLink"),
        enter_code: say("mail.enterCode", { method }),
        lifetime: say("mail.lifetime", { method, duration }),
        not_you: say("mail.notYou"),
        requested_at: say("mail.requestedAt", { time }),
        reference: say("common.reference"),
        support: say("common.support"),
      },
    };
  };
}
