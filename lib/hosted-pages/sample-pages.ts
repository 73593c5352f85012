import { MAIL_STATES, type Purpose } from "../contract/states.ts";
import { methodOf, type VerificationMail } from "../mail/verification-mail.ts";
import type { Status } from "../verifications/status.ts";
import type { Page, Reader } from "./page.ts";
import { formPage, startInAppPage } from "./views/form.ts";
import { closedPage, expiredPage, inboxPage } from "./views/inbox.ts";
import {
  confirmPage,
  deadLinkPage,
  notRenewedPage,
  provenByAnotherPage,
  verifiedPage,
} from "./views/link.ts";
import { limitPage, notFoundPage, unavailablePage } from "./views/trouble.ts";

/** The verification that a sample mail would belong to. */
export const sampleStatus = (mail: VerificationMail, purpose: Purpose): Status => ({
  id: mail.attemptId,
  verificationId: mail.outboxId,
  requestId: "req_sample",
  correlationId: mail.correlationId,
  app: mail.app,
  userId: "0",
  externalId: null,
  email: mail.to,
  addressKey: "",
  domain: "",
  purpose,
  action: mail.action,
  method: methodOf(mail),
  lifetimeSeconds: mail.lifetimeSeconds,
  begunWithKey: true,
  locale: mail.locale,
  redirectUrl: null,
  metadata: null,
  status: "pending",
  usable: true,
  resendable: true,
  expiresAt: new Date(mail.requestedAt.getTime() + mail.lifetimeSeconds * 1000),
  verifiedAt: null,
  delivery: "sent",
  mail: "sent",
  earlierMailSent: false,
  provenByAnother: false,
  current: true,
  resendAfterSeconds: 0,
  codeAfterSeconds: 0,
});

type Sample = (reader: Reader, found: Status) => Page;

/** The pages that a person can meet, by the name under which the console shows each. */
export const SAMPLE_PAGES: Record<string, Sample> = {
  Start: (reader) => (reader.site.app.POSTPROOF_PUBLIC_REQUESTS ? formPage(reader) : startInAppPage(reader)),
  ...Object.fromEntries(
    MAIL_STATES.map((mail): [string, Sample] => [
      `Waiting: ${mail}`,
      (reader, found) => inboxPage(reader, { ...found, mail }),
    ]),
  ),
  "Wrong code": (reader, found) => inboxPage(reader, found, "wrong_code"),
  "Link opened": confirmPage,
  Verified: (reader, found) => verifiedPage(reader, found, "now"),
  "Verified before": (reader, found) => verifiedPage(reader, found, "before"),
  Expired: (reader, found) => expiredPage(reader, { ...found, status: "expired" }),
  "Verified by another request": provenByAnotherPage,
  Closed: closedPage,
  "Dead link": deadLinkPage,
  "Link not renewed": notRenewedPage,
  "Too many tries": (reader) => limitPage(reader, 300, new URLSearchParams()),
  Unavailable: (reader) => unavailablePage(reader, "unavailable"),
  "Not found": notFoundPage,
};
