import { a } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { columnsOf, keysOf, listOf, namesOf, omit } from "../db/fields.ts";
import { attempts } from "../db/schema/verifications.ts";
import { type NewRow, recordset, statement } from "../db/statement.ts";

const stored = omit(
  columnsOf(attempts),
  "userId",
  "status",
  "reason",
  "providerMessageId",
  "createdAt",
  "expiresAt",
  "confirmedAt",
  "confirmedBy",
  "confirmedCorrelationId",
  "listedStatus",
  "expiryDueAt",
);
export type NewAttempt = NewRow<typeof stored>;

const takes = { added: recordset(stored) };

const insert = (added: string) => `
  insert into postproof.verification_attempts as a (user_id, expires_at, ${namesOf(stored)})
  select v.user_id, now() + v.lifetime_seconds * interval '1 second', ${keysOf(stored)} from ${added},
  lateral (select user_id, lifetime_seconds from postproof.verifications where id = "verificationId" limit 1) v`;

const INSERT = statement({ takes }, ({ added }) => insert(added));

const INSERT_UNLESS_REPEATED = statement(
  { takes, gives: { id: a.id } },
  ({ added }, columns) =>
    `${insert(added)} on conflict (user_id, idempotency_key) where idempotency_key is not null do nothing returning ${columns}`,
);

const DELETE = statement(
  { takes: { ids: listOf(a.id) } },
  ({ ids }) => `delete from postproof.verification_attempts where id = any(${ids})`,
);

/** Gives the IDs of those whose idempotency key is new to their user. */
export async function insertAttempts(tx: Transaction, added: NewAttempt[]): Promise<Set<string>> {
  // Only an idempotency key can conflict, and without one the insert is cheaper.
  const mayConflict = added.some((row) => row.idempotencyKey !== undefined);
  if (!mayConflict) tx.write(INSERT, { added });
  const inserted = mayConflict ? await tx.run(INSERT_UNLESS_REPEATED, { added }) : added;
  return new Set(inserted.map((row) => row.id));
}

/** Deletes attempts that this same transaction has inserted. */
export function takeBackAttempts(tx: Transaction, ids: string[]) {
  if (ids.length > 0) tx.write(DELETE, { ids });
}
