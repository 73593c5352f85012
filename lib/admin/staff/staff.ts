import { randomUUID } from "node:crypto";
import { z } from "zod";
import { ADDRESS_FAULTS, parseAddress } from "../../base/address.ts";
import { OperatorError } from "../../base/operator-error.ts";
import type { Role } from "../../contract/roles.ts";
import type { Database, Sql } from "../../db/database.ts";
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
  return db.transaction(async (tx) => {
    const added = await tx.query(
      `insert into postproof.staff (id, email, name, role) values ($1, $2, split_part($2, '@', 1), $3)
       on conflict do nothing returning id`,
      [id, email, person.role],
    );
    if (added.length === 0) {
      throw new OperatorError(`${email} is on the staff already. Reset their sign-in, or remove them first.`);
    }
    await audit(tx, { actor: person.actor, action: "staff.add", target: email, detail: person.role });
    return grantAccess(tx, id, hash);
  });
}

/** Runs a statement on one person, whose address is `$1`, and gives who it was. */
async function onPerson(sql: Sql, statement: string, typedEmail: string, ...values: unknown[]) {
  const email = staffEmailOf(typedEmail);
  const [person] = await sql.query<{ id: string }>(`${statement} where email = $1 returning id`, [
    email,
    ...values,
  ]);
  if (!person) throw new OperatorError(`${email} is not on the staff.`);
  return { id: person.id, email };
}

/** For a lost password or phone: ends the person's sessions, password and second factor, and starts afresh. */
export async function resetStaff(db: Database, change: Change & { password?: string }) {
  const hash = change.password === undefined ? undefined : await hashOf(change.password);
  return db.transaction(async (tx) => {
    const { id, email } = await onPerson(
      tx,
      "update postproof.staff set two_factor_enabled = false",
      change.email,
    );
    for (const table of ["staff_sessions", "staff_accounts", "staff_second_factors"]) {
      await tx.query(`delete from postproof.${table} where user_id = $1`, [id]);
    }
    // A sign-in that waits for its second factor.
    await tx.query("delete from postproof.staff_challenges where value = $1", [id]);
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
  return db.transaction(async (tx) => {
    const { email } = await onPerson(tx, "update postproof.staff set role = $2", change.email, change.role);
    await audit(tx, { actor: change.actor, action: "staff.change_role", target: email, detail: change.role });
  });
}

/** Their sessions go with them, and every call looks its session up. */
export function removeStaff(db: Database, change: Change) {
  refuseSelf(change);
  return db.transaction(async (tx) => {
    const { email } = await onPerson(tx, "delete from postproof.staff", change.email);
    await audit(tx, { actor: change.actor, action: "staff.remove", target: email });
  });
}

export type StaffRow = { email: string; role: Role; totp: boolean; can_sign_in: boolean; created_at: string };

export const listStaff = (sql: Sql) =>
  sql.query<StaffRow>(
    `select email, role, two_factor_enabled as totp, to_json(created_at) as created_at,
       exists (select from postproof.staff_accounts a where a.user_id = s.id) as can_sign_in
     from postproof.staff s order by email`,
  );
