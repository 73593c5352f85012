import { createKey, type Grant, listKeys, revokeKey, untilKeysAreRechecked } from "../api-keys/keys.ts";
import { type AppScope, DEFAULT_APP } from "../base/caller.ts";
import { OperatorError } from "../base/operator-error.ts";
import { monitorsAllApps } from "../contract/scopes.ts";
import type { Database } from "../db/database.ts";
import { audit } from "./audit.ts";
import { type AppLimit, isWithin } from "./staff/access.ts";

/** Whose data a key can read. */
export const appsOfKey = (key: Parameters<typeof monitorsAllApps>[0]): AppLimit =>
  monitorsAllApps(key) ? null : [key.app];

/** The key must be for one of `apps`, and is for the first unless it names one. */
export async function issueKey(
  db: Database,
  apps: AppScope,
  {
    actor,
    actorApps = null,
    name,
    app = apps[0] ?? DEFAULT_APP,
    scopes,
  }: Grant & { actor: string; actorApps?: AppLimit; name: string },
) {
  if (!apps.includes(app)) {
    throw new OperatorError(
      `No app is named "${app}". Choose one of ${apps.join(", ")}, or add it to POSTPROOF_APPS.`,
    );
  }
  if (!isWithin(appsOfKey({ app, scopes }), actorApps)) {
    throw new OperatorError(
      "A key of default with the scope metrics alone counts all apps, so it takes an admin of all.",
    );
  }
  return db.ordinaryTransaction(async (tx) => {
    const apiKey = await createKey(tx, name, { app, scopes });
    const limits = [apps.length > 1 && `app ${app}`, scopes && `scopes ${scopes.join(", ")}`];
    const detail = limits.filter(Boolean).join("; ") || undefined;
    await audit(tx, { actor, action: "key.create", target: name.trim(), detail, apps: [app] });
    return apiKey;
  });
}

/** By ID, since a newer key may have the same name. Once it returns, no process accepts the key. */
export async function withdrawKey(
  db: Database,
  { actor, actorApps = null, id }: { actor: string; actorApps?: AppLimit; id: string },
) {
  await db.ordinaryTransaction(async (tx) => {
    const key = (await listKeys(tx)).find((one) => one.id === id.toLowerCase());
    if (!key || !isWithin(appsOfKey(key), actorApps)) throw new OperatorError("No key has this ID.");
    const name = await revokeKey(tx, id);
    if (name === undefined) throw new OperatorError("This key is revoked already.");
    await audit(tx, { actor, action: "key.revoke", target: name, apps: [key.app] });
  });
  await untilKeysAreRechecked();
}
