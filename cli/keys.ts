import { issueKey, withdrawKey } from "../lib/admin/api-keys.ts";
import { COMMAND_LINE } from "../lib/admin/audit.ts";
import { listKeys } from "../lib/api-keys/keys.ts";
import { withDatabase } from "./with-database.ts";

export async function create(name: string) {
  console.log(await withDatabase((db) => issueKey(db, { actor: COMMAND_LINE, name })));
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
  await withDatabase((db) => withdrawKey(db, { actor: COMMAND_LINE, name }));
  console.log(`The key "${name}" no longer works.`);
}
