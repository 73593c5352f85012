import { maskAddress } from "../base/address.ts";
import type { AppScope } from "../base/caller.ts";
import { userKeyOfId } from "../base/ids.ts";
import { u } from "../db/aliases.ts";
import type { Sql } from "../db/database.ts";
import { listOf, pick, type RowOf } from "../db/fields.ts";
import { statement } from "../db/statement.ts";
import { provenAddress } from "../verifications/read-users.ts";
import type { Term, TermKind } from "./search/terms.ts";
import { maskUserId } from "./views.ts";

const stored = { ...pick(u, "id", "key", "externalId", "importedAt"), ...provenAddress };

// An import can give one address, such as a placeholder, to any number of users.
const MAX_USERS_OF_ADDRESS = 20;

const READ = statement(
  {
    takes: { ids: listOf(u.id), keys: listOf(u.key), addressKeys: listOf(u.importedAddressKey) },
    gives: stored,
  },
  ({ ids, keys, addressKeys }, columns) => `
    select ${columns} from postproof.users u where u.id = any(${ids})
    union select ${columns} from postproof.users u where u.key = any(${keys})
    union (select ${columns} from postproof.users u where u.imported_address_key = any(${addressKeys}) limit ${MAX_USERS_OF_ADDRESS})`,
);

/** What staff may know of a user: the address that stands for them now, and how it came to. */
const userViewOf = (user: RowOf<typeof stored>) => ({
  user_id: user.externalId && maskUserId(user.externalId),
  masked_email: user.email && maskAddress(user.email),
  source: user.source,
  verified_at: user.verifiedAt?.toISOString() ?? null,
  imported_at: (user.source === "imported" && user.importedAt?.toISOString()) || null,
});

export type UserView = ReturnType<typeof userViewOf>;

/** A user, and whether this address is still theirs. Staff cannot tell that from masked addresses, which can look alike. */
export async function readUser(sql: Sql, id: string, addressKey: string) {
  const [user] = await sql.run(READ, { ids: [id], keys: [], addressKeys: [] });
  return user && { ...userViewOf(user), has_this_address: user.addressKey === addressKey };
}

/** The users that the terms name. One who was imported has no mail to be found by. */
export async function findUsers(sql: Sql, apps: AppScope, terms: Term[]) {
  const valuesOf = (wanted: TermKind) =>
    terms.filter(({ kind }) => kind === wanted).map(({ value }) => value);
  const users = await sql.run(READ, {
    ids: valuesOf("user's row"),
    keys: valuesOf("user ID"),
    addressKeys: valuesOf("address"),
  });
  return users.flatMap((user) => {
    // Only its key tells which app a user belongs to.
    const app = apps.find((one) => user.externalId && userKeyOfId(one, user.externalId) === user.key);
    return app && user.email ? [{ ...userViewOf(user), app, row: user.id }] : [];
  });
}
