import { createKeyCheck } from "../../lib/api-keys/check.ts";
import { createKey, listKeys, revokeKey } from "../../lib/api-keys/keys.ts";
import { DEFAULT_APP } from "../../lib/base/caller.ts";
import { appNames } from "../../lib/config/apps.ts";
import type { Given } from "../../lib/config/given.ts";
import { prefixOf } from "../../lib/config/prefixes.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { type Memory, randomSecret } from "./data-folder.ts";

const named = (what: string, app: string) => (app === DEFAULT_APP ? what : `${what}-${app}`);

/** A sender under the app's own name, and a secret for its webhook. */
export async function defaultsOfApps(given: Given, memory: Memory) {
  const defaults: Given = {};
  for (const app of appNames.safeParse(given.POSTPROOF_APPS).data ?? [DEFAULT_APP]) {
    const prefix = prefixOf(app);
    const name = given[`${prefix}POSTPROOF_APP_NAME`] ?? (prefix ? app : "Postproof");
    defaults[`${prefix}MAIL_FROM`] = `"${name.replace(/["\\]/g, "\\$&")}" <verify@example.test>`;
    defaults[`${prefix}POSTPROOF_WEBHOOK_SECRET`] = await memory.keep(
      named("webhook-secret", app),
      () => `whsec_${randomSecret()}`,
    );
  }
  return defaults;
}

function keepKey({ db }: Runtime, memory: Memory, app: string) {
  const keyName = named("local", app);
  async function replaceKey() {
    for (const key of await listKeys(db))
      if (key.app === app && key.name === keyName) await revokeKey(db, key.id);
    return createKey(db, keyName, { app });
  }
  const isLive = async (apiKey: string) => (await createKeyCheck(db)(apiKey)) !== undefined;
  return memory.keep(named("api-key", app), replaceKey, isLive);
}

/** Each app's key and webhook secret, behind its prefix. */
export async function variablesOfApps(runtime: Runtime, memory: Memory) {
  const variables: Given = {};
  for (const { name, POSTPROOF_WEBHOOK_SECRET: secrets = [] } of runtime.settings.apps.values()) {
    variables[`${prefixOf(name)}POSTPROOF_API_KEY`] = await keepKey(runtime, memory, name);
    variables[`${prefixOf(name)}POSTPROOF_WEBHOOK_SECRET`] = secrets.join();
  }
  return variables;
}
