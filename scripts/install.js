// Runs `npm ci` when node_modules lacks something that the lock file names. Plain Node.js 20, no dependencies.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const packagesIn = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).packages : {});

const installed = packagesIn("node_modules/.package-lock.json");
const upToDate = Object.entries(packagesIn("package-lock.json")).every(
  ([path, { version, optional, devOptional }]) =>
    !path || (installed[path] ? installed[path].version === version : optional || devOptional),
);

if (!upToDate) {
  const command = "npm ci --include=dev --no-audit --no-fund";
  process.exitCode = spawnSync(command, { shell: true, stdio: "inherit" }).status ?? 1;
}
