import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "../../lib/config/settings.ts";
import { DATA_FOLDER, isInUse } from "./data-folder.ts";
import { localEnvironment } from "./environment.ts";

export const SETTINGS_FILE = "settings.json";

/** While `postproof local` runs in this folder, its settings stand in, unless the environment names another database. */
export async function adoptRunningStack() {
  if (!(await isInUse(DATA_FOLDER))) return;
  const stack: Environment = JSON.parse(
    await readFile(join(DATA_FOLDER, SETTINGS_FILE), "utf8").catch(() => "{}"),
  );
  const [named, used] = [process.env, stack].map((given) => given.DATABASE_URL || given.DATABASE_URL_FILE);
  if (!used || (named && named !== used)) return;
  console.error("Using the stack that `postproof local` runs in this folder.");
  // An empty variable hides the line in .env.
  for (const name of localEnvironment().leftOut) process.env[name] = "";
  for (const [name, value] of Object.entries(stack)) process.env[name] ||= value;
}
