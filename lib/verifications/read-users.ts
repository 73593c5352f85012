import type { Caller } from "../base/caller.ts";
import { userKeyOfId } from "../base/ids.ts";
import type { UserSource } from "../contract/states.ts";
import { u } from "../db/aliases.ts";
import type { Sql } from "../db/database.ts";
import { type Field, listOf, type RowOf, text } from "../db/fields.ts";
import { statement } from "../db/statement.ts";

/** An SQL expression: since when the user `u` has had their address here, whatever date the host app gave for it. */
export const ADDRESS_SINCE = "greatest(u.verified_at, u.imported_at)";

export const provenAddress = {
  email: u.verifiedEmail,
  addressKey: u.verifiedAddressKey,
  verifiedAt: u.verifiedAt,
  source: text(
    "case when u.imported_at >= u.verified_at then 'imported' when u.verified_at is not null then 'proven' end",
  ) as Field<UserSource | null>,
};

/** The address that the user has proven last, if any. */
export type ProvenAddress = RowOf<typeof provenAddress>;

export type UserQuery = { caller: Caller; externalId: string };

const READ = statement(
  { takes: { userKeys: listOf(u.key) }, gives: { userKey: u.key, ...provenAddress } },
  ({ userKeys }, columns) => `select ${columns} from postproof.users u where u.key = any(${userKeys})`,
);

export async function readUsers(sql: Sql, calls: UserQuery[]): Promise<(ProvenAddress | undefined)[]> {
  const userKeys = calls.map(({ caller, externalId }) => userKeyOfId(caller.app, externalId));
  const users = new Map((await sql.run(READ, { userKeys })).map(({ userKey, ...user }) => [userKey, user]));
  return userKeys.map((userKey) => users.get(userKey));
}
