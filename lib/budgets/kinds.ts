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

export type BudgetKind = keyof typeof SETTING_OF_KIND | "bulk_mail";

export const isBudgetKind = (text: string): text is BudgetKind =>
  text === "bulk_mail" || Object.hasOwn(SETTING_OF_KIND, text);

/** One use of one budget. */
export type Charge = { kind: BudgetKind; subject: string };

export type RateLimited = { outcome: "rate_limited"; budget: BudgetKind; retryAfterSeconds: number };

// Mail waits at most 4 hours. Two windows' worth can come at once, at the end of one and the start of the next.
const BULK_WINDOW_SECONDS = 2 * 3600;
// The rest of the cap is left to single requests.
const BULK_SHARE = 0.9;

/** Batches are held to what the first route's cap lets it send in time. */
function bulkLimits({ routes: [{ POSTPROOF_MAILS_PER_SECOND: cap }] }: Settings) {
  return cap
    ? [{ count: Math.floor(cap * BULK_WINDOW_SECONDS * BULK_SHARE), seconds: BULK_WINDOW_SECONDS }]
    : [];
}

export const limitsOf = (settings: Settings, kind: BudgetKind) =>
  kind === "bulk_mail" ? bulkLimits(settings) : settings[SETTING_OF_KIND[kind]];

/** Its row is in constant use by several processes. Whoever needs it queues for it, since one who came back later could starve. */
export const isShared = (kind: BudgetKind) =>
  kind === "public_mail" || kind === "bulk_mail" || kind === "sign_in" || kind === "sign_in_total";

/** What one more mail of a verification costs. */
export function mailCharges(
  verification: { id: string; addressKey: string; begunWithKey: boolean },
  call: { caller: Caller; resend: boolean; bulk?: boolean },
): Charge[] {
  const kind = isPublic(call.caller) ? "mail_per_address_without_key" : "mail_per_address_with_key";
  const charges: Charge[] = [{ kind, subject: verification.addressKey }];
  if (call.resend) charges.push({ kind: "resend", subject: verification.id });
  if (!verification.begunWithKey) charges.push({ kind: "public_mail", subject: "all" });
  if (call.bulk) charges.push({ kind: "bulk_mail", subject: "all" });
  return charges;
}

export const codeCharges = (addressKey: string): Charge[] => [
  { kind: "code_per_address", subject: addressKey },
];
