import { and, gt, inArray, sql } from "drizzle-orm";
import type { Sql } from "../../db/database.ts";
import { suppressions } from "../../db/schema/providers.ts";

/** None of it is secret. */
export type Suppression = typeof suppressions.$inferSelect;

/** The suppressions in force on these addresses. */
export function readSuppressions({ orm }: Sql, addressKeys: string[]): Promise<Suppression[]> {
  return orm
    .select()
    .from(suppressions)
    .where(and(inArray(suppressions.addressKey, addressKeys), gt(suppressions.expiresAt, sql`now()`)))
    .execute();
}
