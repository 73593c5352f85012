import type { Transaction } from "./database.ts";

// Every change to a user's rows happens under the lock on that user, and budgets are locked last.
// Nothing waits for a user: whoever finds one locked comes back later, so no set stalls and none deadlocks.
// A statement that takes the lock still reads the snapshot from before it: read what can change in the next one.

/** An SQL expression that tries to lock the user with this ID, and is true if it did. */
export const triesUserLock = (idColumn: string) =>
  `exists (select from postproof.users wanted where wanted.id = ${idColumn} for no key update skip locked)`;

/** Locks the users that are free, and gives the IDs of those that someone else holds. */
export async function lockUsers(tx: Transaction, userIds: string[]): Promise<Set<string>> {
  const rows = await tx.query<{ id: string; locked: boolean }>(
    `select u.id, ${triesUserLock("u.id")} as locked from postproof.users u where u.id = any($1)`,
    [userIds],
  );
  return new Set(rows.filter((row) => !row.locked).map((row) => row.id));
}

/** Locks the users of these attempts, and gives the IDs of the attempts whose user was free. */
export async function lockUsersOfAttempts(tx: Transaction, attemptIds: string[]): Promise<string[]> {
  const rows = await tx.query<{ id: string; locked: boolean }>(
    `select a.id, ${triesUserLock("a.user_id")} as locked from postproof.verification_attempts a where a.id = any($1)`,
    [attemptIds],
  );
  return rows.filter((row) => row.locked).map((row) => row.id);
}

export type LockedUser = { id: string; key: string; created: boolean };

/** Locks or creates each user. One that someone else holds is missing from the result. */
export async function lockOrCreateUsers(
  tx: Transaction,
  users: { key: string; externalId: string | null }[],
): Promise<Map<string, LockedUser>> {
  // An insert does wait for another's insert of the same key, so all insert in key order.
  const rows = await tx.query<LockedUser>(
    `with wanted as materialized (
       select w.key, w."externalId", (select u.id from postproof.users u where u.key = w.key) as id
       from json_to_recordset($1) as w(key text, "externalId" text)
     ), created as (
       insert into postproof.users (key, external_id)
       select key, "externalId" from wanted where id is null order by key collate "C"
       on conflict (key) do nothing
       returning id, key
     )
     select id, key, true as created from created
     union all
     select w.id, w.key, false from wanted w
     where case when w.id is null then false else ${triesUserLock("w.id")} end`,
    [JSON.stringify(users)],
  );
  return new Map(rows.map((user) => [user.key, user]));
}
