import { ADDRESS_FAULTS } from "../../lib/base/address.ts";
import { METHODS, PURPOSES } from "../../lib/contract/states.ts";
import { renderPage } from "../../lib/hosted-pages/layout.ts";
import { SAMPLE_PAGES, sampleStatus } from "../../lib/hosted-pages/sample-pages.ts";
import { createSites } from "../../lib/hosted-pages/site.ts";
import { formPage } from "../../lib/hosted-pages/views/form.ts";
import { inboxPage } from "../../lib/hosted-pages/views/inbox.ts";
import { refusedPage } from "../../lib/hosted-pages/views/trouble.ts";
import { createRenderer } from "../../lib/mail/render.ts";
import { sampleMail } from "../../lib/mail/sample-mail.ts";
import { offlineSettings } from "../../test/support/offline-settings.ts";

const statusOf = (method, purpose = "signup") =>
  sampleStatus(sampleMail(method, "en", "default", purpose), purpose);

/** The console's samples, and the remarks that they leave out. */
const pagesFor = (reader) => [
  ...PURPOSES.flatMap((purpose) =>
    Object.values(SAMPLE_PAGES).map((view) => view(reader, statusOf("both", purpose))),
  ),
  formPage(reader, { suggestion: "fay.lin@example.test" }),
  ...[...Object.keys(ADDRESS_FAULTS), "domain_not_allowed"].map((fault) => formPage(reader, { fault })),
  ...["resent", "not_a_code"].map((remark) =>
    inboxPage(reader, { ...statusOf("both"), earlierMailSent: true }, remark),
  ),
  ...METHODS.map((method) =>
    inboxPage(reader, { ...statusOf(method), resendAfterSeconds: 300, codeAfterSeconds: 900 }),
  ),
  refusedPage(reader, 403),
];

// Pages that differ only in their forms' random keys look the same.
const withoutKeys = (page) => page.replaceAll(/<input type="hidden"[^>]*>/g, "");

/** Renders every page and every mail of a language, with no service behind them. */
export function createDocuments(appName) {
  const settings = offlineSettings({
    POSTPROOF_APP_NAME: appName,
    POSTPROOF_APP_URL: "https://app.acme.test",
    POSTPROOF_SUPPORT_CONTACT: "help@acme.test",
  });
  const site = createSites(settings)("default");
  const render = createRenderer(settings);
  return (tag) => {
    const reader = { site, language: site.chooseLanguage(tag), reference: "sample-7f3k9q2m" };
    return {
      pages: [...new Set(pagesFor(reader).map((page) => withoutKeys(renderPage(reader, page).body)))],
      mails: [
        ...METHODS.map((method) => sampleMail(method, tag)),
        ...["change", "reverify", "notice"].map((purpose) => sampleMail("both", tag, "default", purpose)),
      ].map((mail) => render(mail)),
    };
  };
}
