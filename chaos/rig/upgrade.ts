import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const ROOT = join(import.meta.dirname, "../..");

/** A real pg_dump. Nobody reads its output, so it holds its locks until `finish`. */
export async function startBackup(url: string) {
  const dump = spawn("pg_dump", [`--dbname=${url}`], { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(dump, "exit");
  // It has locked every table before it writes its first line.
  await Promise.race([once(dump.stdout, "readable"), exited]);
  return {
    async finish() {
      dump.stdout.resume();
      const [code] = await exited;
      if (code !== 0) throw new Error(`pg_dump ended with ${code}`);
    },
  };
}

/** A copy of the built command with one more migration, which needs the busiest table to itself. */
async function makeNextRelease() {
  const folder = await mkdtemp(join(tmpdir(), "postproof-next-release-"));
  for (const path of ["package.json", "dist/cli", "drizzle"])
    await cp(join(ROOT, path), join(folder, path), { recursive: true });
  for (const path of ["node_modules", "lib"]) await symlink(join(ROOT, path), join(folder, path));

  const journalFile = join(folder, "drizzle/meta/_journal.json");
  const journal = JSON.parse(await readFile(journalFile, "utf8"));
  const last = journal.entries.at(-1);
  // Later than any that this run has made before.
  const when = last.when + Math.round(performance.now());
  journal.entries.push({ ...last, idx: last.idx + 1, when, tag: "next" });
  await writeFile(journalFile, JSON.stringify(journal));
  await writeFile(
    join(folder, "drizzle/next.sql"),
    `alter table postproof.verification_attempts add column added_${when} boolean`,
  );
  return folder;
}

/** `postproof migrate` of the release after this one. */
export async function startNextMigration(url: string) {
  const folder = await makeNextRelease();
  const command = spawn(process.execPath, ["dist/cli/main.js", "migrate"], {
    cwd: folder,
    env: { DATABASE_URL: url, NODE_ENV: "production" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  let output = "";
  command.stdout.on("data", (chunk) => {
    output += chunk;
  });
  return {
    output: () => output,
    hasSucceeded: () => command.exitCode === 0,
    async [Symbol.asyncDispose]() {
      command.kill("SIGKILL");
      await rm(folder, { recursive: true });
    },
  };
}
