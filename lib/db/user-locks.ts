import { a, u } from "./aliases.ts";
import type { Transaction } from "./database.ts";
import { bool, listOf } from "./fields.ts";
import { type NewRow, recordset, statement } from "./statement.ts";

// Every change to a user's rows happens under the lock on that user, and budgets are locked last.
// Nothing waits for a user: whoever finds one locked comes back later, so no set stalls and none deadlocks.
// A statement that takes the lock still reads the snapshot from before it: read what can change in the next one.

/** An SQL expression that tries to lock the user with this ID, and is true if it did. */
export const triesUserLock = (idColumn: string) =>
  `exists (select from postproof.users wanted where wanted.id = ${idColumn} for no key update skip locked)`;

const LOCK = statement(
  { takes: { ids: listOf(u.id) }, gives: { id: u.id, locked: bool(triesUserLock("u.id")) } },
  ({ ids }, columns) => `select ${columns} from postproof.users u where u.id = any(${ids})`,
);

/** Locks the users that are free, and gives the IDs of those that someone else holds. */
export async function lockUsers(tx: Transaction, userIds: string[]): Promise<Set<string>> {
  const rows = await tx.run(LOCK, { ids: userIds });
  return new Set(rows.filter((row) => !row.locked).map((row) => row.id));
}

const LOCK_BY_ATTEMPT = statement(
  { takes: { ids: listOf(a.id) }, gives: { id: a.id, locked: bool(triesUserLock("a.user_id")) } },
  ({ ids }, columns) => `select ${columns} from postproof.verification_attempts a where a.id = any(${ids})`,
);

/** Locks the users of these attempts, and gives the IDs of the attempts whose user was free. */
export async function lockUsersOfAttempts(tx: Transaction, attemptIds: string[]): Promise<string[]> {
  const rows = await tx.run(LOCK_BY_ATTEMPT, { ids: attemptIds });
  return rows.filter((row) => row.locked).map((row) => row.id);
}

const wantedUser = { userKey: u.key, externalId: u.externalId };

// An insert does wait for another's insert of the same user, so all insert in one order.
const LOCK_OR_CREATE = statement(
  {
    takes: { wanted: recordset(wantedUser) },
    gives: { id: u.id, userKey: u.key, created: bool("u.created") },
  },
  ({ wanted }, columns) => `
    with sought as materialized (
      select "userKey", "externalId", (select u.id from postproof.users u where u.key = "userKey") as id from ${wanted}
    ), created as (
      insert into postproof.users (key, external_id)
      select "userKey", "externalId" from sought where id is null order by "userKey"
      on conflict (key) do nothing
      returning id, key
    )
    select ${columns} from (
      select id, key, true as created from created
      union all
      select id, "userKey", false from sought where case when id is null then false else ${triesUserLock("sought.id")} end
    ) u`,
);

/** Locks or creates each user, and gives them by `userKey`. One that someone else holds is missing. */
export async function lockOrCreateUsers(tx: Transaction, wanted: NewRow<typeof wantedUser>[]) {
  const users = await tx.run(LOCK_OR_CREATE, { wanted });
  return new Map(users.map((user) => [user.userKey, user]));
}
