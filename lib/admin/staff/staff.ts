import { randomUUID } from "node:crypto";
import { eq, isNotNull } from "drizzle-orm";
import { z } from "zod";
import { ADDRESS_FAULTS, parseAddress } from "../../base/address.ts";
import { OperatorError } from "../../base/operator-error.ts";
import type { Role } from "../../contract/roles.ts";
import type { Database, Sql } from "../../db/database.ts";
import {
  staff,
  staffAccounts,
  staffChallenges,
  staffSecondFactors,
  staffSessions,
} from "../../db/schema/staff.ts";
import { audit } from "../audit.ts";
import { grantAccess, hashOf } from "./passwords.ts";

/** Who changes whose access. */
type Change = { actor: string; email: string };

/** In the spelling under which Better Auth looks a person up. */
function staffEmailOf(typed: string): string {
  const address = parseAddress(typed);
  if ("fault" in address) throw new OperatorError(`The address ${ADDRESS_FAULTS[address.fault]}.`);
  if (!z.email().safeParse(address.email).success) {
    throw new OperatorError("A staff address has only ASCII letters, digits and . _ ' + - before the @.");
  }
  return address.email.toLowerCase();
}

/** Without a password, it gives the token of a one-time link that sets one. */
export async function addStaff(db: Database, person: Change & { role: Role; password?: string }) {
  const [id, email] = [randomUUID(), staffEmailOf(person.email)];
  const hash = person.password === undefined ? undefined : await hashOf(person.password);
  return db.ordinaryTransaction(async (tx) => {
    const added = await tx.orm
      .insert(staff)
      .values({ id, email, name: email.slice(0, email.indexOf("@")), role: person.role })
      .onConflictDoNothing()
      .returning({ id: staff.id });
    if (added.length === 0) {
      throw new OperatorError(`${email} is on the staff already. Reset their sign-in, or remove them first.`);
    }
    await audit(tx, { actor: person.actor, action: "staff.add", target: email, detail: person.role });
    return grantAccess(tx, id, hash);
  });
}

/** Locks a person's row, and gives who it is. */
async function lockPerson({ orm }: Sql, typedEmail: string) {
  const email = staffEmailOf(typedEmail);
  const [person] = await orm
    .select({ id: staff.id })
    .from(staff)
    .where(eq(staff.email, email))
    .for("no key update");
  if (!person) throw new OperatorError(`${email} is not on the staff.`);
  return { id: person.id, email };
}

/** For a lost password or phone: ends the person's sessions, password and second factor, and starts afresh. */
export async function resetStaff(db: Database, change: Change & { password?: string }) {
  const hash = change.password === undefined ? undefined : await hashOf(change.password);
  return db.ordinaryTransaction(async (tx) => {
    const { id, email } = await lockPerson(tx, change.email);
    await tx.orm.update(staff).set({ twoFactorEnabled: false }).where(eq(staff.id, id));
    for (const table of [staffSessions, staffAccounts, staffSecondFactors]) {
      await tx.orm.delete(table).where(eq(table.userId, id));
    }
    // A sign-in that waits for its second factor.
    await tx.orm.delete(staffChallenges).where(eq(staffChallenges.value, id));
    await audit(tx, { actor: change.actor, action: "staff.reset", target: email });
    return grantAccess(tx, id, hash);
  });
}

/** Otherwise the last admin could lock everyone out. */
function refuseSelf({ actor, email }: Change) {
  if (actor === staffEmailOf(email)) throw new OperatorError("Ask another admin to change your own access.");
}

export function changeRole(db: Database, change: Change & { role: Role }) {
  refuseSelf(change);
  return db.ordinaryTransaction(async (tx) => {
    const { id, email } = await lockPerson(tx, change.email);
    await tx.orm.update(staff).set({ role: change.role }).where(eq(staff.id, id));
    await audit(tx, { actor: change.actor, action: "staff.change_role", target: email, detail: change.role });
  });
}

/** Their sessions go with them, and every call looks its session up. */
export function removeStaff(db: Database, change: Change) {
  refuseSelf(change);
  return db.ordinaryTransaction(async (tx) => {
    const { id, email } = await lockPerson(tx, change.email);
    await tx.orm.delete(staff).where(eq(staff.id, id));
    await audit(tx, { actor: change.actor, action: "staff.remove", target: email });
  });
}

export type StaffRow = Awaited<ReturnType<typeof listStaff>>[number];

export async function listStaff({ orm }: Sql) {
  const { email, role, twoFactorEnabled: totp, createdAt } = staff;
  const rows = await orm
    .selectDistinct({
      email,
      role,
      totp,
      createdAt,
      can_sign_in: isNotNull(staffAccounts.id).mapWith(Boolean),
    })
    .from(staff)
    .leftJoin(staffAccounts, eq(staffAccounts.userId, staff.id))
    .orderBy(email);
  return rows.map(({ createdAt, ...person }) => ({ ...person, created_at: createdAt.toISOString() }));
}
