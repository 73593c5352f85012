import { createKey, type Grant, revokeKey, untilKeysAreRechecked } from "../api-keys/keys.ts";
import { type AppScope, DEFAULT_APP } from "../base/caller.ts";
import { OperatorError } from "../base/operator-error.ts";
import type { Database } from "../db/database.ts";
import { audit } from "./audit.ts";

/** The key must be for one of `apps`. */
export async function issueKey(
  db: Database,
  apps: AppScope,
  { actor, name, app = DEFAULT_APP, scopes }: Grant & { actor: string; name: string },
) {
  if (!apps.includes(app)) {
    throw new OperatorError(
      `No app is named "${app}". Choose one of ${apps.join(", ")}, or add it to POSTPROOF_APPS.`,
    );
  }
  return db.ordinaryTransaction(async (tx) => {
    const apiKey = await createKey(tx, name, { app, scopes });
    const limits = [apps.length > 1 && `app ${app}`, scopes && `scopes ${scopes.join(", ")}`];
    const detail = limits.filter(Boolean).join("; ") || undefined;
    await audit(tx, { actor, action: "key.create", target: name.trim(), detail });
    return apiKey;
  });
}

/** By ID, since a newer key may have the same name. Once it returns, no process accepts the key. */
export async function withdrawKey(db: Database, { actor, id }: { actor: string; id: string }) {
  await db.ordinaryTransaction(async (tx) => {
    const name = await revokeKey(tx, id);
    if (name === undefined) throw new OperatorError("This key is revoked already.");
    await audit(tx, { actor, action: "key.revoke", target: name });
  });
  await untilKeysAreRechecked();
}
