import type { VerificationMail } from "./verification-mail.ts";

export const MAIL_METHODS = ["both", "link", "code"] as const;
export type MailMethod = (typeof MAIL_METHODS)[number];

/** A mail that proves nothing, for the preview and for checking templates at start. */
export function sampleMail(method: MailMethod, locale: string): VerificationMail {
  return {
    outboxId: "00000000-0000-4000-8000-000000000001",
    attemptId: "00000000-0000-4000-8000-000000000002",
    correlationId: "sample-7f3k9q2m",
    to: "fay.lin@example.test",
    locale,
    token: method === "code" ? undefined : "SampleLinkThatVerifiesNothing",
    code: method === "link" ? undefined : "482913",
    requestedAt: new Date(),
    lifetimeSeconds: 1800,
  };
}
