import { randomUUID } from "node:crypto";
import { eq, gt, sql } from "drizzle-orm";
import { z } from "zod";
import { ADDRESS_FAULTS, parseAddress } from "../../base/address.ts";
import { OperatorError } from "../../base/operator-error.ts";
import { describeAccess, type Role } from "../../contract/roles.ts";
import type { Database, Sql, Transaction } from "../../db/database.ts";
import {
  staff,
  staffAccounts,
  staffChallenges,
  staffSecondFactors,
  staffSessions,
} from "../../db/schema/staff.ts";
import { statement } from "../../db/statement.ts";
import { audit, COMMAND_LINE } from "../audit.ts";
import {
  type AppLimit,
  canSignIn,
  isFullAdmin,
  isWithin,
  requireAnotherAdmin,
  requireTrustedLink,
} from "./access.ts";
import { findMember, type Member } from "./members.ts";
import { grantAccess, hashOf } from "./passwords.ts";

/** Who changes whose access. An actor who is limited to some apps deals only with staff within those. */
type Change = { actor: string; actorApps?: AppLimit; email: string };

function refuseWider({ actorApps = null }: Change, apps: AppLimit) {
  if (!isWithin(apps, actorApps)) throw new OperatorError("You can give access only to your own apps.");
}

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
export async function addStaff(
  db: Database,
  person: Change & { role: Role; apps?: AppLimit; password?: string },
) {
  const { actor, role, apps = person.actorApps ?? null } = person;
  refuseWider(person, apps);
  const [id, email] = [randomUUID(), staffEmailOf(person.email)];
  const hash = person.password === undefined ? undefined : await hashOf(person.password);
  return db.ordinaryTransaction(async (tx) => {
    const added = await tx.orm
      .insert(staff)
      .values({ id, email, name: email.slice(0, email.indexOf("@")), role, apps })
      .onConflictDoNothing()
      .returning({ id: staff.id });
    if (added.length === 0) {
      throw new OperatorError(`${email} is on the staff already. Reset their sign-in, or remove them first.`);
    }
    await audit(tx, {
      actor,
      action: "staff.add",
      target: email,
      detail: describeAccess({ role, apps }),
      apps,
    });
    return grantAccess(tx, id, hash);
  });
}

// Changes take turns, or two admins could each count on the other while they demote each other.
const TAKE_TURN = statement({}, () => "select from pg_advisory_xact_lock(hashtext('postproof staff'))");

async function changeMember<Result>(
  db: Database,
  change: Change,
  write: (tx: Transaction, member: Member) => Promise<Result>,
) {
  const email = staffEmailOf(change.email);
  if (change.actor === email) throw new OperatorError("Ask another admin to change your own access.");
  return db.ordinaryTransaction(async (tx) => {
    await tx.run(TAKE_TURN, {});
    const member = await findMember(tx, eq(staff.email, email));
    if (!member || !isWithin(member.apps, change.actorApps ?? null)) {
      throw new OperatorError(
        `${email} is not on the staff${change.actorApps ? " of your apps alone" : ""}.`,
      );
    }
    return write(tx, member);
  });
}

/**
 * For a lost password or phone: ends the person's sessions, password and second factor, forgets their browsers,
 * and reopens their sign-in budgets.
 */
export async function resetStaff(db: Database, change: Change & { password?: string }) {
  const hash = change.password === undefined ? undefined : await hashOf(change.password);
  return changeMember(db, change, async (tx, member) => {
    const { id, email, apps, resets } = member;
    // The command is the last admin's own way back in.
    if (change.actor !== COMMAND_LINE) await requireAnotherAdmin(tx, member);
    await tx.orm
      .update(staff)
      .set({ twoFactorEnabled: false, resets: resets + 1 })
      .where(eq(staff.id, id));
    for (const table of [staffSessions, staffAccounts, staffSecondFactors]) {
      await tx.orm.delete(table).where(eq(table.userId, id));
    }
    // A sign-in that waits for its second factor.
    await tx.orm.delete(staffChallenges).where(eq(staffChallenges.value, id));
    await audit(tx, { actor: change.actor, action: "staff.reset", target: email, apps });
    return grantAccess(tx, id, hash);
  });
}

/** What is left out stays as it is. */
export const changeRole = (db: Database, change: Change & { role?: Role; apps?: AppLimit }) =>
  changeMember(db, change, async (tx, member) => {
    const { role = member.role, apps = member.apps } = change;
    refuseWider(change, apps);
    await requireTrustedLink(tx, member, apps);
    if (!isFullAdmin({ role, apps })) await requireAnotherAdmin(tx, member);
    await tx.orm.update(staff).set({ role, apps }).where(eq(staff.id, member.id));
    await audit(tx, {
      actor: change.actor,
      action: "staff.change_role",
      target: member.email,
      detail: `${describeAccess(member)} → ${describeAccess({ role, apps })}`,
      apps: apps && member.apps && [...apps, ...member.apps],
    });
  });

/** Their sessions go with them, and every call looks its session up. */
export const removeStaff = (db: Database, change: Change) =>
  changeMember(db, change, async (tx, member) => {
    await requireAnotherAdmin(tx, member);
    await tx.orm.delete(staff).where(eq(staff.id, member.id));
    const detail = `was ${describeAccess(member)}`;
    await audit(tx, {
      actor: change.actor,
      action: "staff.remove",
      target: member.email,
      detail,
      apps: member.apps,
    });
  });

export type StaffRow = Awaited<ReturnType<typeof listStaff>>[number];

export async function listStaff(db: Sql) {
  const rows = await db.orm
    .select({
      email: staff.email,
      role: staff.role,
      apps: staff.apps,
      totp: staff.twoFactorEnabled,
      createdAt: staff.createdAt,
      isActive: canSignIn(db).mapWith(Boolean),
      hasLink: gt(staff.linkExpiresAt, sql`now()`).mapWith(Boolean),
    })
    .from(staff)
    .orderBy(staff.email);
  return rows.map(({ createdAt, isActive, hasLink, ...person }) => ({
    ...person,
    state: isActive ? ("active" as const) : hasLink ? ("invited" as const) : ("link expired" as const),
    created_at: createdAt.toISOString(),
  }));
}
