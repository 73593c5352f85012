import { z } from "zod";

const DIAGNOSIS_CODES = [
  "waiting",
  "no_worker",
  "relay_down",
  "relay_tls",
  "relay_refuses_greeting",
  "relay_refuses_password",
  "relay_refuses_sender",
  "relay_refuses_relaying",
  "relay_quota_spent",
  "relay_limits_rate",
  "relay_refuses_account",
  "relay_refuses_all",
  "worker_fault",
  "greylisted",
  "refusal_unclear",
  "recipient_stalled",
  "connection_lost",
  "mailbox_unknown",
  "mailbox_full",
  "mail_refused",
  "address_unsupported",
  "gave_up",
  "outcome_uncertain",
  "suppressed",
  "bounced_later",
  "sender_blocked",
  "sender_unregistered",
  "accepted_not_opened",
  "opened_not_confirmed",
  "wrong_codes",
  "budget_spent",
  "expired_before_use",
  "replaced",
  "superseded",
  "cancelled",
  "verified",
  "host_not_told",
  "request_refused",
  "notice_waiting",
  "notice_sent",
  "notice_undelivered",
] as const;

export const diagnosis = z.object({
  code: z.enum(DIAGNOSIS_CODES),
  /** `fault` needs someone to act, `warning` may, `pending` waits, and `closed` is over without a proof. */
  severity: z.enum(["success", "pending", "warning", "fault", "closed"]),
  title: z.string(),
  explanation: z.string(),
  next_step: z.string(),
  /** For support to send to the person. */
  reply: z.string(),
});

export type Diagnosis = z.infer<typeof diagnosis>;
export type DiagnosisCode = Diagnosis["code"];
