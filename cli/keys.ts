import { issueKey, withdrawKey } from "../lib/admin/api-keys.ts";
import { COMMAND_LINE } from "../lib/admin/audit.ts";
import { listKeys } from "../lib/api-keys/keys.ts";
import { OperatorError } from "../lib/base/operator-error.ts";
import { splitList } from "../lib/config/setting-types.ts";
import { readAppNames } from "../lib/config/settings.ts";
import { SCOPES, type Scope } from "../lib/contract/scopes.ts";
import { withDatabase } from "./with-database.ts";

function parseScopes(list: string): Scope[] {
  const named = new Set(splitList(list.toLowerCase()));
  const scopes = SCOPES.filter((scope) => named.has(scope));
  if (scopes.length > 0 && scopes.length === named.size) return scopes;
  throw new OperatorError(`--scope is a comma list of ${SCOPES.join(", ")}.`);
}

export async function create(name: string, options: { app?: string; scope?: string }) {
  const app = options.app?.trim().toLowerCase();
  const scopes = options.scope === undefined ? undefined : parseScopes(options.scope);
  const apps = readAppNames();
  console.log(await withDatabase((db) => issueKey(db, apps, { actor: COMMAND_LINE, name, app, scopes })));
}

export async function list() {
  const keys = await withDatabase(listKeys);
  if (keys.length === 0) console.error("There are no keys. Make one with: postproof keys create NAME");
  for (const { name, app, scopes, prefix, createdAt, lastUsedAt, revokedAt } of keys) {
    const cells = [
      name,
      `${prefix}…`,
      `created ${createdAt.toISOString()}`,
      `app ${app}`,
      scopes ? `scopes ${scopes.join(",")}` : "all scopes",
      lastUsedAt ? `last used ${lastUsedAt.toISOString()}` : "no use recorded",
      revokedAt ? `revoked ${revokedAt.toISOString()}` : "live",
    ];
    console.log(cells.join("\t"));
  }
}

export async function revoke(name: string, options: { app?: string }) {
  const app = options.app?.trim().toLowerCase();
  await withDatabase(async (db) => {
    const named = (await listKeys(db)).filter(
      (one) => one.name === name.trim() && !one.revokedAt && (app === undefined || one.app === app),
    );
    const [key, another] = named;
    if (!key) {
      throw new OperatorError(
        `No live key${app ? ` of ${app}` : ""} is named "${name}". See: postproof keys list`,
      );
    }
    if (another) {
      const apps = named.map((one) => one.app).join(", ");
      throw new OperatorError(`Several apps have a key named "${name}". Add --app with one of ${apps}.`);
    }
    await withdrawKey(db, { actor: COMMAND_LINE, id: key.id });
  });
  console.log(`The key "${name}" no longer works.`);
}
