import { DEFAULT_APP } from "../base/caller.ts";
import type { App } from "../config/apps.ts";
import { inkOn, LOGO_PATH } from "../config/brand.ts";
import type { Route } from "../config/routes.ts";
import type { Language, MessageKey } from "../i18n/language.ts";
import { WORDS_OF_PURPOSE } from "../i18n/purposes.ts";
import { methodOf, type VerificationMail } from "./verification-mail.ts";

export type TemplateValues = ReturnType<ReturnType<typeof createTemplateValues>>;

// Gmail shows no SVG, and Outlook no WebP. There the name reads better than a broken image.
const MAIL_IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif"];

/** All that a template can use. `docs/pages-and-mail.md` lists these names for operators. */
export function createTemplateValues(app: App, appLanguage: Language) {
  const showsLogo = MAIL_IMAGE_TYPES.includes(app.POSTPROOF_LOGO_FILE?.type ?? "");
  const logoUrl = showsLogo
    ? app.PUBLIC_URL + LOGO_PATH + (app.name === DEFAULT_APP ? "" : `?app=${app.name}`)
    : "";
  const accentTextColor = inkOn(app.POSTPROOF_ACCENT_COLOR);
  const replyUrl = app.POSTPROOF_REPLY_TO && `mailto:${encodeURI(app.POSTPROOF_REPLY_TO.address)}`;

  return (mail: VerificationMail, language: Language, route?: Route) => {
    const { say } = language;
    // Whoever takes an account chooses the language of its change, so the notice speaks the app's own too.
    const second = mail.purpose === "notice" && language.tag !== appLanguage.tag ? appLanguage : undefined;
    const sayIn = ({ say, embed }: Language, key: MessageKey) =>
      say(key, { app: embed(app.POSTPROOF_APP_NAME), address: embed(mail.maskedNewEmail ?? "") });
    const { embed } = second?.direction === "rtl" ? second : language;
    const tell = (key: MessageKey) =>
      sayIn(language, key) + (second ? ` / ${embed(sayIn(second, key))}` : "");
    const method = methodOf(mail);
    const time = language.time(mail.requestedAt);
    const duration = language.duration(mail.lifetimeSeconds);
    const { purpose } = mail;
    const words = WORDS_OF_PURPOSE[purpose];
    // Whoever did not make the change needs someone to turn to.
    const supportUrl = app.POSTPROOF_SUPPORT_CONTACT ?? ((purpose === "notice" && replyUrl) || "");
    const support = supportUrl.startsWith("mailto:") ? decodeURIComponent(supportUrl.slice(7)) : supportUrl;
    return {
      link: mail.token ? `${app.PUBLIC_URL}/v/${mail.token}` : "",
      code: mail.code ?? "",
      purpose: {
        signup: purpose === "signup",
        change: purpose === "change",
        reverify: purpose === "reverify",
        notice: purpose === "notice",
      },
      action: mail.action ?? "",
      email: mail.to,
      new_email: mail.maskedNewEmail ?? "",
      reference: mail.correlationId,
      requested_at: time,
      lifetime: duration,
      language: language.tag,
      direction: language.direction,
      app_name: app.POSTPROOF_APP_NAME,
      logo_url: logoUrl,
      accent_color: app.POSTPROOF_ACCENT_COLOR,
      accent_text_color: accentTextColor,
      support,
      support_url: supportUrl,
      // SES strips `ses:no-track` from the body, which would break a signature of ours.
      ses: route?.POSTPROOF_MAIL_PROVIDER === "ses" && !route.POSTPROOF_DKIM_KEY_FILE,
      words: {
        subject: tell(words.subject),
        heading: say(words.heading),
        intro: tell(words.intro),
        action: say("common.action"),
        button: say(words.button),
        open_link: say("mail.openLink"),
        copy_link: say("mail.copyLink"),
        enter_code: say("mail.enterCode", { method }),
        lifetime: say("mail.lifetime", { method, duration }),
        not_you: tell(words.notYou),
        requested_at: say(words.time, { time }),
        reference: say("common.reference"),
        support: say("common.support"),
      },
    };
  };
}
