import { DEFAULT_APP } from "../base/caller.ts";
import { defaultLifetimeOf, type MailPurpose, type Method } from "../contract/states.ts";
import type { VerificationMail } from "./verification-mail.ts";

/** A mail that proves nothing, for the preview and for checking templates at start. */
export function sampleMail(
  method: Method,
  locale: string,
  app = DEFAULT_APP,
  purpose: MailPurpose = "signup",
): VerificationMail {
  const isNotice = purpose === "notice";
  return {
    app,
    outboxId: "00000000-0000-4000-8000-000000000001",
    attemptId: "00000000-0000-4000-8000-000000000002",
    correlationId: "sample-7f3k9q2m",
    to: "fay.lin@example.test",
    locale,
    purpose,
    action: purpose === "reverify" ? "Delete the workspace Oak" : null,
    maskedNewEmail: isNotice ? "f***@new.example.test" : null,
    token: isNotice || method === "code" ? undefined : "SampleLinkThatVerifiesNothing",
    code: isNotice || method === "link" ? undefined : "482913",
    requestedAt: new Date(),
    lifetimeSeconds: defaultLifetimeOf(purpose),
  };
}
