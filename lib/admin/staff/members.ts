import type { SQL } from "drizzle-orm";
import type { Sql } from "../../db/database.ts";
import { staff } from "../../db/schema/staff.ts";

export type Member = Pick<typeof staff.$inferSelect, "id" | "email" | "role" | "apps" | "resets">;

const { id, email, role, apps, resets } = staff;
export const MEMBER_COLUMNS = { id, email, role, apps, resets };

export async function findMember({ orm }: Sql, condition: SQL | undefined): Promise<Member | undefined> {
  const [member] = await orm.select(MEMBER_COLUMNS).from(staff).where(condition).limit(1);
  return member;
}

/** What a person's sign-in budgets and known browsers belong to. A reset makes a new one, and so ends both. */
export const accountOf = (member: Member) => `${member.id}:${member.resets}`;
