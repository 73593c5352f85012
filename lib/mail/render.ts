import { memoize } from "../base/memoize.ts";
import { OperatorError } from "../base/operator-error.ts";
import { packagePath } from "../base/package-path.ts";
import { appOf } from "../config/apps.ts";
import type { Route } from "../config/routes.ts";
import type { Settings } from "../config/settings.ts";
import { type MailPurpose, METHODS, type Method, PURPOSES } from "../contract/states.ts";
import { builtInLanguage, createLanguageChooser } from "../i18n/languages.ts";
import { compileTemplate, type Part, type Template } from "./compile-template.ts";
import { sampleMail } from "./sample-mail.ts";
import { readTemplateFiles, type TemplateFile } from "./template-files.ts";
import { createTemplateValues, type TemplateValues } from "./template-values.ts";
import type { VerificationMail } from "./verification-mail.ts";

type MailContent = Record<Part | "language", string>;

/** A template that loses the link or the code would send mail that nobody can act on. */
function omission(part: Part, output: string, values: TemplateValues): string | undefined {
  const secrets = (["link", "code"] as const).filter((name) => values[name]);
  if (part === "subject") {
    const leaked = [...secrets, "action" as const].find(
      (name) => values[name] && output.includes(values[name]),
    );
    if (leaked) return `relays log subjects, so {{${leaked}}} cannot stand in one`;
    return output.trim() ? undefined : "it is empty";
  }
  const shown = part === "text" ? output.split("\n").map((line) => line.trim()) : output;
  const missing = secrets.find((name) => !shown.includes(values[name]));
  const where = part === "text" ? " alone on a line" : "";
  return missing && `it must show {{${missing}}}${where} whenever the mail has one`;
}

/** A template, and whether it was written with notices and actions in mind. */
type Loaded = { template: Template; knowsNotice: boolean; showsAction: boolean };

/** A template that ignores notices would ask their reader to verify. One without {{action}} would hide what is agreed to. */
const suits = ({ knowsNotice, showsAction }: Loaded, part: Part, { purpose, action }: TemplateValues) =>
  purpose.notice ? knowsNotice : !action || part === "subject" || showsAction;

/** Reads and checks every template at once, so that a broken one stops start-up. */
export function createRenderer(settings: Settings): (mail: VerificationMail, route?: Route) => MailContent {
  const chooseLanguage = createLanguageChooser(settings.apps.values());
  const valuesIn = memoize((name: string) => {
    const app = appOf(settings, name);
    return createTemplateValues(app, chooseLanguage(app, null));
  });
  const sample = (method: Method, purpose?: MailPurpose) =>
    valuesIn(settings.defaultApp.name)(sampleMail(method, "en", undefined, purpose), builtInLanguage("en"));

  function load({ path, source, part, language = "*" }: TemplateFile): [string, Loaded] {
    const template = compileTemplate(path, source, part, sample("both"));
    for (const values of PURPOSES.flatMap((purpose) => METHODS.map((method) => sample(method, purpose)))) {
      const cause = omission(part, template(values), values);
      if (cause) throw new OperatorError(`Mail template ${path}: ${cause}`);
    }
    const [notice, reverify] = [sample("both", "notice"), sample("both", "reverify")];
    const knowsNotice =
      template(notice) !== template({ ...notice, purpose: { ...notice.purpose, notice: false } });
    const showsAction = template(reverify).includes(reverify.action);
    return [`${language}/${part}`, { template, knowsNotice, showsAction }];
  }

  const builtIn = new Map(readTemplateFiles(packagePath("lib/mail/templates")).map(load));
  // Apps that name the same folder, or none, share its templates.
  const templatesIn = memoize(
    (folder: string | undefined) => new Map(folder ? readTemplateFiles(folder).map(load) : []),
  );
  for (const app of settings.apps.values()) templatesIn(app.POSTPROOF_MAIL_TEMPLATES);

  return (mail, route) => {
    const language = chooseLanguage(appOf(settings, mail.app), mail.locale);
    const values = valuesIn(mail.app)(mail, language, route);
    const templates = templatesIn(appOf(settings, mail.app).POSTPROOF_MAIL_TEMPLATES);
    const render = (part: Part) => {
      const own = [language.tag, "*"].flatMap((tag) => templates.get(`${tag}/${part}`) ?? []);
      const { template } = own.find((one) => suits(one, part, values)) ?? builtIn.get(`*/${part}`) ?? {};
      if (!template) throw new Error(`The package lacks its ${part} template`);
      return template(values);
    };
    return {
      language: language.tag,
      subject: render("subject").replace(/\s+/g, " ").trim(),
      text: render("text"),
      html: render("html"),
    };
  };
}
