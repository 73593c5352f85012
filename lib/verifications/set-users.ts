import { type Address, addressKeyOf } from "../base/address.ts";
import type { Caller } from "../base/caller.ts";
import { userKeyOfId } from "../base/ids.ts";
import { u } from "../db/aliases.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { listOf, pick } from "../db/fields.ts";
import { recordset, statement } from "../db/statement.ts";
import { lockOrCreateUsers } from "../db/user-locks.ts";
import type { Services } from "../services.ts";
import { attemptsOfUsers, byUser, storedAttempt } from "./attempts-of-users.ts";
import { closeVerifications } from "./close.ts";
import { type ProvenAddress, provenAddress, readUsers } from "./read-users.ts";

/** An address that the host app vouches for. */
export type UserAddress = {
  caller: Caller;
  externalId: string;
  address: Address;
  /** Now, if it is not known. */
  verifiedAt?: Date;
  /** For a row of a file, which may be older than what is stored. */
  onlyIfLater?: boolean;
};

/** `unchanged`: the user has this address already. `kept`: they have another, which may be the later one. */
export type SetOutcome = "set" | "unchanged" | "kept";
export type UserSet = { outcome: SetOutcome; user: ProvenAddress };

export const userKeyOfCall = ({ caller, externalId }: UserAddress) => userKeyOfId(caller.app, externalId);

const given = recordset({
  userKey: u.key,
  ...pick(u, "externalId", "verifiedEmail", "verifiedAddressKey", "verifiedAt"),
});
const stored = { userKey: u.key, ...provenAddress };

// The date is cut to the database's clock, since one after `imported_at` would pass for a proof of our own.
// Inserts wait for one another, so all insert in one order.
const CREATE = statement(
  { takes: { given }, gives: stored },
  ({ given }, columns) => `
    insert into postproof.users as u (key, external_id, verified_email, verified_address_key, verified_at, imported_at)
    select "userKey", "externalId", "verifiedEmail", "verifiedAddressKey",
      least("verifiedAt", statement_timestamp()), statement_timestamp()
    from ${given} where (select true from postproof.users where key = "userKey") is null
    order by "userKey" on conflict (key) do nothing
    returning ${columns}`,
);

const UPDATE = statement(
  { takes: { given }, gives: stored },
  ({ given }, columns) => `
    update postproof.users u set verified_email = "verifiedEmail", verified_address_key = "verifiedAddressKey",
      verified_at = least("verifiedAt", statement_timestamp()), imported_at = statement_timestamp()
    from ${given} where u.key = "userKey"
    returning ${columns}`,
);

const READ_ATTEMPTS = statement(
  { takes: { userIds: listOf(u.id) }, gives: storedAttempt },
  ({ userIds }, columns) => attemptsOfUsers(userIds, columns),
);

/** What a call does to a user who has `user` now. */
export function outcomeOf(call: UserAddress, user: ProvenAddress | undefined): SetOutcome {
  if (!call.onlyIfLater || !user?.verifiedAt) return "set";
  const isLater = call.verifiedAt !== undefined && call.verifiedAt > user.verifiedAt;
  if (user.addressKey !== addressKeyOf(call.caller.app, call.address)) return isLater ? "set" : "kept";
  // The host app notes a proof of ours a moment after we do, and that is no news.
  return isLater && user.source === "imported" ? "set" : "unchanged";
}

const rowOf = (call: UserAddress) => ({
  userKey: userKeyOfCall(call),
  externalId: call.externalId,
  verifiedEmail: call.address.email,
  verifiedAddressKey: addressKeyOf(call.caller.app, call.address),
  verifiedAt: call.verifiedAt,
});

/** Sets each user's address and ends their open verifications, with no mail and no webhook. A set holds one call per user. */
export async function setUsers(
  services: Services,
  tx: Transaction,
  calls: UserAddress[],
): Promise<(UserSet | Locked)[]> {
  const entries = calls.map((call) => ({ call, row: rowOf(call) }));
  const results = new Map<string, UserSet>();
  const noteSet = (rows: ({ userKey: string } & ProvenAddress)[]) => {
    for (const user of rows) results.set(user.userKey, { outcome: "set", user });
  };
  noteSet(await tx.run(CREATE, { given: entries.map(({ row }) => row) }));

  const known = entries.filter(({ row }) => !results.has(row.userKey));
  if (known.length > 0) {
    const [locked, users] = await Promise.all([
      lockOrCreateUsers(
        tx,
        known.map(({ row: { userKey, externalId } }) => ({ userKey, externalId })),
      ),
      readUsers(
        tx,
        known.map(({ call }) => call),
      ),
    ]);
    const changes = known.flatMap(({ call, row }, index) => {
      const [userId, user] = [locked.get(row.userKey)?.id, users[index]];
      if (!userId || !user) return [];
      const outcome = outcomeOf(call, user);
      results.set(row.userKey, { outcome, user });
      return outcome === "set" ? [{ row, userId, caller: call.caller }] : [];
    });
    const [updated, attempts] = await Promise.all([
      tx.run(UPDATE, { given: changes.map(({ row }) => row) }),
      tx.run(READ_ATTEMPTS, { userIds: changes.map(({ userId }) => userId) }).then(byUser),
    ]);
    noteSet(updated);
    closeVerifications(
      services,
      tx,
      changes.flatMap(({ userId, caller }) =>
        (attempts.get(userId) ?? []).map((attempt) => ({
          attempt,
          state: "cancelled",
          reason: "cancelled",
          caller,
        })),
      ),
    );
  }
  return entries.map(({ row }) => results.get(row.userKey) ?? LOCKED);
}
