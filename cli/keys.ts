import { createKey, listKeys, revokeKey, untilKeysAreRechecked } from "../lib/access/keys.ts";
import { OperatorError } from "../lib/base/operator-error.ts";
import { withDatabase } from "./with-database.ts";

export async function create(name: string) {
  console.log(await withDatabase((db) => createKey(db, name)));
}

export async function list() {
  const keys = await withDatabase(listKeys);
  if (keys.length === 0) console.error("There are no keys. Make one with: postproof keys create NAME");
  for (const { name, prefix, createdAt, revokedAt } of keys) {
    const state = revokedAt ? `revoked ${revokedAt.toISOString()}` : "live";
    console.log([name, `${prefix}…`, `created ${createdAt.toISOString()}`, state].join("\t"));
  }
}

export async function revoke(name: string) {
  if (!(await withDatabase((db) => revokeKey(db, name)))) {
    throw new OperatorError(`No live key is named "${name}". See: postproof keys list`);
  }
  await untilKeysAreRechecked();
  console.log(`The key "${name}" no longer works.`);
}
