import type { SmtpHeaders } from "../headers.ts";
import { dateText } from "../mime.ts";

/** It refuses an idempotency key that comes again with other content, so every try bears the same date. */
export const resendHeaders: SmtpHeaders = ({ outboxId, requestedAt }) => ({
  "Resend-Idempotency-Key": outboxId,
  Date: dateText(requestedAt),
});
