import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import which from "which";
import { OperatorError } from "../../lib/base/operator-error.ts";
import { isRoot, run } from "./programs.ts";

// Root's PostgreSQL runs as another user, who cannot enter root's home.
const cache =
  isRoot && process.platform === "linux"
    ? "/var/cache/postproof"
    : join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "postproof");

const markOf = (name: string) => join(cache, name, ".complete");

/** A folder in the user's cache that `fill` fills once, however many stacks start at the same moment. */
async function cached(name: string, fill: (folder: string) => Promise<unknown>): Promise<string> {
  const folder = join(cache, name);
  const complete = markOf(name);
  if (existsSync(complete)) return folder;
  await mkdir(cache, { recursive: true });
  const release = await lock(folder, { realpath: false, retries: { retries: 600, maxTimeout: 1000 } });
  try {
    if (existsSync(complete)) return folder;
    await rm(folder, { recursive: true, force: true });
    await fill(folder);
    await writeFile(complete, "");
    return folder;
  } finally {
    await release();
  }
}

/** The `bin` folder of a conda-forge package, unless there is no micromamba or no build for this machine. */
export async function fromCondaForge(name: string, version: string): Promise<string | undefined> {
  if (!which.sync("micromamba", { nothrow: true })) return undefined;
  const create = ["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"];
  const folder = await cached(`conda-${name}`, (folder) => {
    console.error(`Looking for ${name} on conda-forge, once…`);
    // An empty folder remembers that there is no build, so that later starts do not search again.
    return run("micromamba", [...create, "--prefix", folder, `${name}${version}`]).catch(async () => {
      await rm(folder, { recursive: true, force: true });
      await mkdir(folder);
    });
  });
  const bin = join(folder, "bin");
  return existsSync(bin) ? bin : undefined;
}

/** What `fromNpm` gives, if that needs no download. */
export const cachedFromNpm = (name: string, version: string) =>
  existsSync(markOf(`${name}-${version}`)) ? join(cache, `${name}-${version}`, "node_modules") : undefined;

/** The `node_modules` folder of an npm package that is too large to be everyone's dependency. */
export async function fromNpm(name: string, version: string): Promise<string> {
  const folder = await cached(`${name}-${version}`, async (folder) => {
    console.error(`Fetching ${name} from npm, once…`);
    await mkdir(folder);
    await writeFile(
      join(folder, "package.json"),
      JSON.stringify({ dependencies: { [name]: version }, allowScripts: { [name]: true } }),
    );
    const options = { cwd: folder, shell: process.platform === "win32" };
    // Inside an install script, npm would inherit `--global` from the install that runs it.
    const here = ["--prefix", ".", "--global=false", "--location=project"];
    await run("npm", ["install", ...here, "--no-audit", "--no-fund"], options).catch((error) => {
      throw new OperatorError(`Could not fetch ${name} from npm:\n${error.stderr || error.message}`);
    });
  });
  return join(folder, "node_modules");
}
