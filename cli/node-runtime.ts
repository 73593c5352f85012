// Runs on Node.js 20, as part of the launcher.
import { existsSync } from "node:fs";
import { copyFile, mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../package.json" with { type: "json" };
import { cachedFromNpm, fromNpm } from "./local/downloads.ts";

const PINNED = manifest.devDependencies.node;

/** Every release of this major version and of later ones is used as it is. */
export const OLDEST_MAJOR = Number.parseInt(PINNED, 10);

const { platform, arch } = process;
const BINARY = platform === "win32" ? "node.exe" : "node";
// The package `node` would fetch this one in an install script, which npm may be told not to run.
const PACKAGE = `${platform === "darwin" && arch === "arm64" ? "node-bin" : "node"}-${platform === "win32" ? "win" : platform}-${arch}`;

// As seen from the bundle in dist/launch.
const root = fileURLToPath(new URL("../..", import.meta.url));
const inClone = join(root, "node_modules/node/bin", BINARY);
const inPackage = join(root, ".runtime", PINNED, BINARY);

/** The pinned Node.js, if this machine has it. A clone has it among its tools. */
export function findNode(): string | undefined {
  const cached = cachedFromNpm(PACKAGE, PINNED);
  return [inClone, inPackage, cached && join(cached, PACKAGE, "bin", BINARY)].find(
    (path) => path && existsSync(path),
  );
}

/** Fetches it into the user's cache. As a dependency it would replace the `node` of the host app's npm scripts. */
export const fetchNode = async (version = PINNED) =>
  join(await fromNpm(PACKAGE, version), PACKAGE, "bin", BINARY);

/** Puts it inside the installed package, since production may run as another user or from a copy of the folder. */
export async function installNode() {
  if (existsSync(inClone) || existsSync(inPackage)) return;
  await mkdir(dirname(inPackage), { recursive: true });
  await copyFile(await fetchNode(), `${inPackage}.part`);
  await rename(`${inPackage}.part`, inPackage);
}
