import { sql } from "drizzle-orm";
import { check, index, integer, primaryKey } from "drizzle-orm/pg-core";
import { identifier, instant, postproof } from "./columns.ts";

// An enum, since a name as text would be a third of the row and of its key.
export const budgetKind = postproof.enum("budget_kind", [
  "bulk_mail",
  "code_per_address",
  "confirm_per_ip",
  "mail_per_address_with_key",
  "mail_per_address_without_key",
  "mail_per_inbox_with_key",
  "mail_per_inbox_without_key",
  "public_mail",
  "request_per_ip",
  "resend",
  "sign_in",
  "sign_in_total",
]);

export const budgets = postproof.table(
  "budgets",
  {
    /** An address's key, a caller's key or a verification's ID. */
    subject: identifier().notNull(),
    kind: budgetKind().notNull(),
    windowSeconds: integer().notNull(),
    used: integer().notNull(),
    resetsAt: instant().notNull(),
  },
  (budget) => [
    primaryKey({ name: "budgets_pkey", columns: [budget.subject, budget.kind, budget.windowSeconds] }),
    index("budgets_by_reset").on(budget.resetsAt),
    check("budgets_use_is_not_negative", sql`${budget.used} >= 0`),
  ],
);
