import type { Caller } from "../base/caller.ts";
import { userKeyOfId } from "../base/ids.ts";
import { u } from "../db/aliases.ts";
import type { Sql } from "../db/database.ts";
import { listOf, type RowOf } from "../db/fields.ts";
import { statement } from "../db/statement.ts";

const provenAddress = { email: u.verifiedEmail, verifiedAt: u.verifiedAt };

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
