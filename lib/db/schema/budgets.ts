import { sql } from "drizzle-orm";
import { check, index, integer, primaryKey } from "drizzle-orm/pg-core";
import { identifier, instant, postproof } from "./columns.ts";

export const budgets = postproof.table(
  "budgets",
  {
    /** An address's key, a caller's key or a verification's ID. */
    subject: identifier().notNull(),
    kind: identifier().notNull(),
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
