import { randomUUID } from "node:crypto";
import { and, eq, gt, sql } from "drizzle-orm";
import { digestOf, randomHex } from "../../base/ids.ts";
import { OperatorError } from "../../base/operator-error.ts";
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from "../../contract/password-lengths.ts";
import type { Database, Sql, Transaction } from "../../db/database.ts";
import { staff, staffAccounts } from "../../db/schema/staff.ts";
import { audit } from "../audit.ts";
import { MEMBER_COLUMNS } from "./members.ts";

export const LINK_HOURS = 48;

/** The token is in the fragment, which reaches no server's log. */
export const passwordLink = (publicUrl: string, token: string) => `${publicUrl}/admin/set-password#${token}`;

export async function hashOf(password: string): Promise<string> {
  if (password.length < MIN_PASSWORD_LENGTH || password.length > MAX_PASSWORD_LENGTH) {
    throw new OperatorError(`A password has ${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH} characters.`);
  }
  const { hashPassword } = await import("better-auth/crypto");
  return hashPassword(password);
}

/** Gives a person who has no password this one, or else the token of a link that sets one. Older links die. */
export async function grantAccess(tx: Transaction, id: string, hash: string | undefined) {
  const token = hash ? undefined : randomHex(32);
  await tx.orm
    .update(staff)
    .set({
      linkDigest: token ? digestOf(token) : null,
      linkExpiresAt: token ? sql`now() + ${LINK_HOURS} * interval '1 hour'` : null,
    })
    .where(eq(staff.id, id));
  if (hash) {
    await tx.orm
      .insert(staffAccounts)
      .values({ id: randomUUID(), userId: id, providerId: "credential", accountId: id, password: hash });
  }
  return token;
}

/** Within a transaction, the link stays theirs until it ends. */
export async function ownerOfLink({ orm }: Sql, token: string) {
  const [member] = await orm
    .select(MEMBER_COLUMNS)
    .from(staff)
    .where(and(eq(staff.linkDigest, digestOf(token)), gt(staff.linkExpiresAt, sql`now()`)))
    .for("no key update");
  if (member) return member;
  throw new OperatorError("This link is used, replaced, expired or cut short. Ask an admin for a new one.");
}

/** No budget is needed: a token cannot be guessed, and the slow hash is made only for a live one. */
export async function setPasswordByLink(
  db: Database,
  { token, password }: { token: string; password: string },
) {
  await ownerOfLink(db, token);
  const hash = await hashOf(password);
  return db.ordinaryTransaction(async (tx) => {
    const member = await ownerOfLink(tx, token);
    await grantAccess(tx, member.id, hash);
    await audit(tx, { actor: member.email, action: "staff.set_password", apps: member.apps });
    return member;
  });
}
