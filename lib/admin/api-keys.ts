import { createKey, revokeKey, untilKeysAreRechecked } from "../api-keys/keys.ts";
import { OperatorError } from "../base/operator-error.ts";
import type { Database } from "../db/database.ts";
import { audit } from "./audit.ts";

type Change = { actor: string; name: string };

export const issueKey = (db: Database, { actor, name }: Change) =>
  db.ordinaryTransaction(async (tx) => {
    const apiKey = await createKey(tx, name);
    await audit(tx, { actor, action: "key.create", target: name.trim() });
    return apiKey;
  });

/** Once it returns, no process accepts the key. */
export async function withdrawKey(db: Database, { actor, name }: Change) {
  await db.ordinaryTransaction(async (tx) => {
    if (!(await revokeKey(tx, name))) {
      throw new OperatorError(`No live key is named "${name}". See: postproof keys list`);
    }
    await audit(tx, { actor, action: "key.revoke", target: name.trim() });
  });
  await untilKeysAreRechecked();
}
