import { randomUUID } from "node:crypto";
import { digestOf, randomHex } from "../../base/ids.ts";
import { OperatorError } from "../../base/operator-error.ts";
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from "../../contract/password-lengths.ts";
import type { Database, Transaction } from "../../db/database.ts";
import { audit } from "../audit.ts";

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
  await tx.query(
    `update postproof.staff set link_digest = $2,
       link_expires_at = case when $2::text is not null then now() + interval '${LINK_HOURS} hours' end
     where id = $1`,
    [id, token && digestOf(token)],
  );
  if (hash) {
    await tx.query(
      `insert into postproof.staff_accounts (id, user_id, provider_id, account_id, password)
       values ($1, $2, 'credential', $2, $3)`,
      [randomUUID(), id, hash],
    );
  }
  return token;
}

export async function setPasswordByLink(
  db: Database,
  { token, password }: { token: string; password: string },
) {
  const hash = await hashOf(password);
  await db.transaction(async (tx) => {
    const [person] = await tx.query<{ id: string; email: string }>(
      "select id, email from postproof.staff where link_digest = $1 and link_expires_at > now() for update",
      [digestOf(token)],
    );
    if (!person)
      throw new OperatorError("This link is used, expired or cut short. Ask an admin for a new one.");
    await grantAccess(tx, person.id, hash);
    await audit(tx, { actor: person.email, action: "staff.set_password" });
  });
}
