import { ADDRESS_FAULTS } from "../../lib/base/address.ts";
import { MAIL_STATES, METHODS, PURPOSES } from "../../lib/contract/states.ts";
import { renderPage } from "../../lib/hosted-pages/layout.ts";
import { createSites } from "../../lib/hosted-pages/site.ts";
import * as form from "../../lib/hosted-pages/views/form.ts";
import * as inbox from "../../lib/hosted-pages/views/inbox.ts";
import * as link from "../../lib/hosted-pages/views/link.ts";
import * as trouble from "../../lib/hosted-pages/views/trouble.ts";
import { createRenderer } from "../../lib/mail/render.ts";
import { sampleMail } from "../../lib/mail/sample-mail.ts";
import { offlineSettings } from "../../test/support/offline-settings.ts";

const PENDING = {
  requestId: "sample",
  email: "fay.lin@example.test",
  purpose: "signup",
  method: "both",
  status: "pending",
  mail: "sent",
  earlierMailSent: true,
  resendAfterSeconds: 0,
  codeAfterSeconds: 0,
};

const pagesFor = (reader) => [
  form.formPage(reader, { suggestion: PENDING.email }),
  ...[...Object.keys(ADDRESS_FAULTS), "domain_not_allowed"].map((fault) => form.formPage(reader, { fault })),
  form.startInAppPage(reader),
  ...MAIL_STATES.map((mail) => inbox.inboxPage(reader, { ...PENDING, mail })),
  ...["resent", "wrong_code", "not_a_code"].map((remark) => inbox.inboxPage(reader, PENDING, remark)),
  ...METHODS.map((method) =>
    inbox.inboxPage(reader, { ...PENDING, method, resendAfterSeconds: 300, codeAfterSeconds: 900 }),
  ),
  inbox.expiredPage(reader, { ...PENDING, status: "expired" }),
  inbox.closedPage(reader),
  ...PURPOSES.flatMap((purpose) => [
    link.confirmPage(reader, { ...PENDING, purpose, action: "Delete the workspace Oak" }),
    link.verifiedPage(reader, { ...PENDING, purpose }, "now"),
  ]),
  link.verifiedPage(reader, PENDING, "before"),
  link.provenByAnotherPage(reader),
  link.deadLinkPage(reader),
  link.notRenewedPage(reader),
  trouble.limitPage(reader, 300, new URLSearchParams()),
  trouble.unavailablePage(reader, "unavailable"),
  trouble.refusedPage(reader, 403),
  trouble.notFoundPage(reader),
];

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
      pages: [...new Set(pagesFor(reader).map((page) => renderPage(reader, page).body))],
      mails: [
        ...METHODS.map((method) => sampleMail(method, tag)),
        ...["change", "reverify", "notice"].map((purpose) => sampleMail("both", tag, "default", purpose)),
      ].map((mail) => render(mail)),
    };
  };
}
