import type { Address } from "../base/address.ts";
import type { Purpose } from "../contract/states.ts";
import type { columnsOf, RowOf } from "../db/fields.ts";
import type { verifications } from "../db/schema/verifications.ts";
import type { TracedCall } from "../observability/tracing/spans.ts";

/** What a request and a resend have in common. */
export type MailCall = TracedCall & { idempotencyKey?: string };

type Stored = RowOf<ReturnType<typeof columnsOf<typeof verifications>>>;

/** The columns of a verification that its request may choose. A new column is one, unless it is listed here. */
type Choices = Omit<
  Stored,
  | "id"
  | "userId"
  | "app"
  | "email"
  | "addressKey"
  | "domain"
  | "begunWithKey"
  | "maskedNewEmail"
  | "state"
  | "createdAt"
  | "closedAt"
>;

export type VerificationRequest = MailCall & { [Name in keyof Choices]?: NonNullable<Choices[Name]> } & {
  address: Address;
  purpose?: Purpose;
  externalId?: string;
  /** The caller's Accept-Language. It stands in for `locale`, but is no part of what a repeat must match. */
  acceptLanguage?: string;
  /** Its mail yields to that of people who are signing up now. */
  bulk?: boolean;
};

/** A request as its caller makes it. A `reverify` needs no address, since its user has one. */
export type RequestCall = VerificationRequest | Reverification;

export type Reverification = Omit<VerificationRequest, "address"> & {
  purpose: "reverify";
  externalId: string;
  address?: Address;
};
