import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Environment, readEnvironment } from "../../lib/config/settings.ts";
import { DATA_FOLDER, isInUse } from "./data-folder.ts";

export const SETTINGS_FILE = "settings.json";

/** While `postproof local` runs in this folder, its settings stand in, unless another database is named. */
export async function adoptRunningStack() {
  if (!(await isInUse(DATA_FOLDER))) return;
  const stack: Environment = JSON.parse(
    await readFile(join(DATA_FOLDER, SETTINGS_FILE), "utf8").catch(() => "{}"),
  );
  const given = readEnvironment();
  if (!stack.DATABASE_URL || (given.DATABASE_URL && given.DATABASE_URL !== stack.DATABASE_URL)) return;
  console.error("Using the stack that `postproof local` runs in this folder.");
  for (const [name, value] of Object.entries(stack)) if (!given[name]) process.env[name] = value;
}
