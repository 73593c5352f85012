import type { MailPurpose, Method } from "../contract/states.ts";

/** All that one mail says. The same value gives the same Message-ID, link and code on every try. */
export type VerificationMail = {
  app: string;
  outboxId: string;
  attemptId: string;
  correlationId: string;
  to: string;
  purpose: MailPurpose;
  action: string | null;
  /** Only a notice has one. */
  maskedNewEmail: string | null;
  /** As the caller gave it: a language tag in any spelling, or a whole Accept-Language value. */
  locale: string | null;
  /** Absent when the mail carries no link. */
  token: string | undefined;
  /** Absent when the mail carries no code. */
  code: string | undefined;
  requestedAt: Date;
  lifetimeSeconds: number;
};

export const methodOf = ({ token, code }: VerificationMail): Method =>
  token && code ? "both" : token ? "link" : "code";
