import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { check, lock } from "proper-lockfile";
import { OperatorError } from "../../lib/base/operator-error.ts";

/** Values that a stack makes once. A throwaway stack keeps none. */
export type Memory = {
  /** The kept value, unless there is none or it no longer `works`; else a new one from `make`. */
  keep(
    name: string,
    make: () => string | Promise<string>,
    works?: (kept: string) => unknown,
  ): Promise<string>;
};

export const forgetful: Memory = { keep: async (_name, make) => make() };
export const randomSecret = () => randomBytes(32).toString("base64");

// A lock that a killed stack left goes stale after this long, and a new start waits that out.
const STALE_MS = 5000;

export const DATA_FOLDER = ".postproof";

const lockOf = (path: string) => ({ lockfilePath: join(path, "lock"), stale: STALE_MS });

export const isInUse = async (path: string) => existsSync(path) && check(path, lockOf(path));

/** Takes the folder for this process alone. */
export async function openDataFolder(path: string) {
  // Others may enter the folder, since root's PostgreSQL runs as another user. Only the owner can read the secrets in it.
  await mkdir(path, { recursive: true });
  await writeFile(join(path, ".gitignore"), "*\n");
  const release = await lock(path, {
    ...lockOf(path),
    retries: { retries: STALE_MS / 500 + 3, minTimeout: 500, factor: 1 },
    // A laptop's sleep looks like a lost lock.
    onCompromised: () => {},
  }).catch((error) => {
    throw error.code === "ELOCKED" ? new OperatorError(`Postproof is already running on ${path}.`) : error;
  });

  const write = (name: string, text: string) => writeFile(join(path, name), text, { mode: 0o600 });
  const keep: Memory["keep"] = async (name, make, works = () => true) => {
    const kept = existsSync(join(path, name)) && (await readFile(join(path, name), "utf8")).trim();
    if (kept && (await works(kept))) return kept;
    const made = await make();
    await write(name, `${made}\n`);
    return made;
  };
  return { path, keep, write, stop: () => release().catch(() => {}) };
}
