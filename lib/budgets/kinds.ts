import { type Caller, isPublic } from "../base/caller.ts";
import type { Settings } from "../config/settings.ts";

const SETTING_OF_KIND = {
  // Counted apart, so that no stranger can starve the host app's own mail.
  mail_per_address_with_key: "POSTPROOF_LIMIT_MAIL_PER_ADDRESS",
  mail_per_address_without_key: "POSTPROOF_LIMIT_MAIL_PER_ADDRESS",
  resend: "POSTPROOF_LIMIT_RESEND",
  code_per_address: "POSTPROOF_LIMIT_CODE_PER_ADDRESS",
  request_per_ip: "POSTPROOF_LIMIT_REQUEST_PER_IP",
  confirm_per_ip: "POSTPROOF_LIMIT_CONFIRM_PER_IP",
  public_mail: "POSTPROOF_LIMIT_PUBLIC_MAIL",
  sign_in: "POSTPROOF_LIMIT_SIGN_IN",
  sign_in_total: "POSTPROOF_LIMIT_SIGN_IN_TOTAL",
} as const;

export type BudgetKind = keyof typeof SETTING_OF_KIND;

export const isBudgetKind = (text: string): text is BudgetKind => Object.hasOwn(SETTING_OF_KIND, text);

/** One use of one budget. */
export type Charge = { kind: BudgetKind; subject: string };

export type RateLimited = { outcome: "rate_limited"; budget: BudgetKind; retryAfterSeconds: number };

/** One row of the budgets table, with its limit. */
export type Window = Charge & { id: string; seconds: number; limit: number };

const windowId = (subject: string, kind: string, seconds: number) => `${subject} ${kind} ${seconds}`;

export function windowsOf(settings: Settings, charges: Charge[]): Window[] {
  return charges.flatMap(({ kind, subject }) =>
    settings[SETTING_OF_KIND[kind]].map(({ count, seconds }) => ({
      id: windowId(subject, kind, seconds),
      kind,
      subject,
      seconds,
      limit: count,
    })),
  );
}

export type Use = { used: number; wait: number };

/** A `Use` and its window's ID, from a budget row `b`. */
export const USE_COLUMNS = `b.subject || ' ' || b.kind || ' ' || b.window_seconds as id, b.used,
  greatest(1, ceil(extract(epoch from b.resets_at - clock_timestamp())))::int as wait`;

/** The spent window that takes longest to reopen, if any is spent. */
export function longestWait(windows: Window[], uses: Map<string, Use>): RateLimited | undefined {
  let refusal: RateLimited | undefined;
  for (const { id, kind, limit } of windows) {
    const use = uses.get(id);
    if (use && use.used >= limit && use.wait > (refusal?.retryAfterSeconds ?? 0)) {
      refusal = { outcome: "rate_limited", budget: kind, retryAfterSeconds: use.wait };
    }
  }
  return refusal;
}

/** What one more mail of a verification costs. */
export function mailCharges(
  verification: { id: string; addressKey: string; begunWithKey: boolean },
  call: { caller: Caller; resend: boolean },
): Charge[] {
  const kind = isPublic(call.caller) ? "mail_per_address_without_key" : "mail_per_address_with_key";
  const charges: Charge[] = [{ kind, subject: verification.addressKey }];
  if (call.resend) charges.push({ kind: "resend", subject: verification.id });
  if (!verification.begunWithKey) charges.push({ kind: "public_mail", subject: "all" });
  return charges;
}

export const codeCharges = (addressKey: string): Charge[] => [
  { kind: "code_per_address", subject: addressKey },
];
