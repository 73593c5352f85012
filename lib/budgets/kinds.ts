import { inboxKeyOf } from "../base/address.ts";
import { type Caller, DEFAULT_APP, isPublic } from "../base/caller.ts";
import { type App, appOf } from "../config/apps.ts";
import type { Settings } from "../config/settings.ts";
import type { IpBudget } from "../contract/call-contract.ts";
import { budgetKind } from "../db/schema/budgets.ts";

export const SETTING_OF_KIND = {
  // Counted apart, so that no stranger can starve the host app's own mail.
  mail_per_address_with_key: "POSTPROOF_LIMIT_MAIL_PER_ADDRESS",
  mail_per_address_without_key: "POSTPROOF_LIMIT_MAIL_PER_ADDRESS",
  mail_per_inbox_with_key: "POSTPROOF_LIMIT_MAIL_PER_INBOX",
  mail_per_inbox_without_key: "POSTPROOF_LIMIT_MAIL_PER_INBOX",
  resend: "POSTPROOF_LIMIT_RESEND",
  code_per_address: "POSTPROOF_LIMIT_CODE_PER_ADDRESS",
  request_per_ip: "POSTPROOF_LIMIT_REQUEST_PER_IP",
  confirm_per_ip: "POSTPROOF_LIMIT_CONFIRM_PER_IP",
  public_mail: "POSTPROOF_LIMIT_PUBLIC_MAIL",
} as const;

const SIGN_IN_SETTING = {
  sign_in: "POSTPROOF_LIMIT_SIGN_IN",
  sign_in_total: "POSTPROOF_LIMIT_SIGN_IN_TOTAL",
} as const;

export type BudgetKind = (typeof budgetKind.enumValues)[number];

export const isBudgetKind = (text: string): text is BudgetKind =>
  budgetKind.enumValues.some((kind) => kind === text);

const FAMILIES: Partial<Record<BudgetKind, BudgetKind>> = {
  mail_per_inbox_with_key: "mail_per_address_with_key",
  mail_per_inbox_without_key: "mail_per_address_without_key",
};

/** The kind under which its row is stored. Most addresses are the plain spelling of their inbox, so the two share one. */
export const familyOf = (kind: BudgetKind) => FAMILIES[kind] ?? kind;

/** One use of one budget, under the limits of `app`. Signing in belongs to no app. */
export type Charge = { subject: string } & (
  | { kind: keyof typeof SETTING_OF_KIND | "bulk_mail"; app: string; part?: number }
  | { kind: keyof typeof SIGN_IN_SETTING; app?: undefined }
);

/** Puts its app before a subject. An address's key and a verification's ID need none, since each is one app's. */
export const subjectIn = (app: string, subject: string) =>
  app === DEFAULT_APP ? subject : `${app}:${subject}`;

export const nameOfRow = ({ subject, kind }: Pick<Charge, "subject" | "kind">) =>
  `${subject} ${familyOf(kind)}`;

/** The rows that these charges go to, each with its own. */
export function byRow<Some extends Charge>(all: Some[]) {
  const rows = new Map<string, { subject: string; family: BudgetKind; charges: [Some, ...Some[]] }>();
  for (const charge of all) {
    const name = nameOfRow(charge);
    const row = rows.get(name);
    if (row) row.charges.push(charge);
    else rows.set(name, { subject: charge.subject, family: familyOf(charge.kind), charges: [charge] });
  }
  return [...rows.values()];
}

export type RateLimited = { outcome: "rate_limited"; budget: BudgetKind; retryAfterSeconds: number };

// Mail waits at most 4 hours. Two windows' worth can come at once, at the end of one and the start of the next.
const BULK_WINDOW_SECONDS = 2 * 3600;
// The rest of the cap is left to single requests.
const BULK_SHARE = 0.9;

/** Batches are held to what the first route's cap lets it send in time, or to a `part` of that. */
function bulkLimits({ routes: [{ POSTPROOF_MAILS_PER_SECOND: cap = Infinity }] }: App, part = 1) {
  return [{ count: Math.floor(cap * BULK_WINDOW_SECONDS * BULK_SHARE * part), seconds: BULK_WINDOW_SECONDS }];
}

/** The cap is the route's. Where other apps send by it too, one gets half, so that its batches cannot shut theirs out. */
function bulkCharges(settings: Settings, app: string): Charge[] {
  const [route] = appOf(settings, app).routes;
  if (!route.POSTPROOF_MAILS_PER_SECOND) return [];
  const whole: Charge = { app, kind: "bulk_mail", subject: route.name };
  const isAlone = settings.apps.values().every((one) => one.name === app || one.routes[0] !== route);
  return isAlone ? [whole] : [whole, { ...whole, subject: `${route.name}/${app}`, part: 0.5 }];
}

export function limitsOf(settings: Settings, charge: Charge) {
  if (charge.app === undefined) return settings[SIGN_IN_SETTING[charge.kind]];
  const app = appOf(settings, charge.app);
  return charge.kind === "bulk_mail" ? bulkLimits(app, charge.part) : app[SETTING_OF_KIND[charge.kind]];
}

/** Its row is in constant use by several processes. Whoever needs it queues for it, since one who came back later could starve. */
export const isShared = (kind: BudgetKind) =>
  kind === "public_mail" || kind === "bulk_mail" || kind === "sign_in" || kind === "sign_in_total";

type Recipient = { app: string; email: string; addressKey: string };

/** What a mail costs its address and its inbox. A success gives these back. */
export const recipientCharges = ({ app, email, addressKey }: Recipient, withKey: boolean): Charge[] => [
  { app, kind: withKey ? "mail_per_address_with_key" : "mail_per_address_without_key", subject: addressKey },
  {
    app,
    kind: withKey ? "mail_per_inbox_with_key" : "mail_per_inbox_without_key",
    subject: inboxKeyOf(app, email),
  },
];

/** One use of a budget per IP address. Each such kind has a row to itself. */
export type IpCharge = { app: string; kind: IpBudget; subject: string };

/** What a call costs the IP address that it has come from, or that it names as `client_ip`. */
export const ipCharges = (kind: IpBudget, { app, ipDigest }: Caller): IpCharge[] =>
  ipDigest ? [{ app, kind, subject: ipDigest }] : [];

/** What one more mail of a verification costs. */
export function mailCharges(
  settings: Settings,
  verification: Recipient & { id: string; begunWithKey: boolean },
  call: { caller: Caller; resend: boolean; bulk?: boolean },
): Charge[] {
  const { app } = verification;
  const charges = [
    ...recipientCharges(verification, !isPublic(call.caller)),
    // A public caller has paid already, when it was admitted.
    ...(isPublic(call.caller) ? [] : ipCharges("request_per_ip", call.caller)),
  ];
  if (call.resend) charges.push({ app, kind: "resend", subject: verification.id });
  if (!verification.begunWithKey) charges.push({ app, kind: "public_mail", subject: subjectIn(app, "all") });
  if (call.bulk) charges.push(...bulkCharges(settings, app));
  return charges;
}

export const codeCharges = ({ app, addressKey }: { app: string; addressKey: string }): Charge[] => [
  { app, kind: "code_per_address", subject: addressKey },
];
