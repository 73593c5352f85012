// The first code that the command runs, and the only code that must run on Node.js 20.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { fromNpm } from "./local/downloads.ts";

const pinned = manifest.devDependencies.node;
const major = (version: string) => Number.parseInt(version, 10);

// V8 reads these only at start.
const HEAP_FLAGS = [
  // On a machine with much memory, it would let a busy process hold 200 MB of garbage.
  "--max-semi-space-size=16",
  "--heap-growing-percent=50",
  // Its clean-up after some idle seconds makes the next burst of calls cost a third more.
  "--no-memory-reducer",
];
const isServer = ["web", "worker", "serve", "local"].includes(process.argv[2] ?? "");
const withHeapFlags = [...HEAP_FLAGS, ...process.execArgv, ...process.argv.slice(1)];

/**
 * A clone has the pinned Node.js among its tools. An installed package fetches it for itself alone: as a
 * dependency it would replace the `node` of every npm script in the host app.
 */
async function pinnedNode() {
  const binary = join("node", "bin", process.platform === "win32" ? "node.exe" : "node");
  const inClone = join(import.meta.dirname, "../../node_modules", binary);
  const found = existsSync(inClone) ? inClone : join(await fromNpm("node", pinned), binary);
  if (!existsSync(found)) throw new Error("npm did not run the install script of the package `node`.");
  return found;
}

function relaunch(node: string) {
  const child = spawn(node, withHeapFlags, { stdio: ["inherit", "inherit", "inherit", "ipc"] });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
}

if (major(process.versions.node) >= major(pinned)) {
  if (
    isServer &&
    process.platform !== "win32" &&
    !HEAP_FLAGS.every((flag) => process.execArgv.includes(flag))
  ) {
    process.execve?.(process.execPath, [process.execPath, ...withHeapFlags], process.env);
  }
  // The channel closes when the launcher above is killed outright.
  process.once("disconnect", () => process.kill(process.pid, "SIGTERM"));
  process.channel?.unref();
  // Before React and Next.js load: the host app's NODE_ENV must not pick their development builds.
  Object.assign(process.env, { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" });
  await import(new URL("../cli/main.js", import.meta.url).href);
} else {
  await pinnedNode().then(relaunch, (error) => {
    console.error(`Postproof needs Node.js ${major(pinned)} or later and could not get it. ${error.message}`);
    process.exitCode = 1;
  });
}
