import { customType, index, primaryKey } from "drizzle-orm/pg-core";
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

/** `(resets_at, kind, seconds, used)`. drizzle has no composite types, so only the migration declares this one. */
const budgetWindow = customType<{ data: unknown }>({ dataType: () => "postproof.budget_window" });

/** A row holds the windows that a call changes together. Those of a mail's address and inbox are then one write, not four. */
export const budgets = postproof.table(
  "budgets",
  {
    /** What is limited, such as an address's key, an IP digest, a verification's ID or a route. */
    subject: identifier().notNull(),
    /** The first of the kinds that share the row. */
    family: budgetKind().notNull(),
    windows: budgetWindow().array().notNull(),
    /** When the last of its windows ends. */
    resetsAt: instant().notNull(),
  },
  (budget) => [
    primaryKey({ name: "budgets_pkey", columns: [budget.subject, budget.family] }),
    index("budgets_by_reset").on(budget.resetsAt),
  ],
);
