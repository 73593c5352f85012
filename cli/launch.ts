// The first code that the command runs, and the only code that must run on Node.js 20.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { fetchNode, findNode, installNode, OLDEST_MAJOR } from "./node-runtime.ts";

const command = process.argv[2] ?? "";

// V8 reads these only at start.
const HEAP_FLAGS = [
  // On a machine with much memory, it would let a busy process hold 200 MB of garbage.
  "--max-semi-space-size=16",
  "--heap-growing-percent=50",
  // Its clean-up after some idle seconds makes the next burst of calls cost a third more.
  "--no-memory-reducer",
  // Calls wait for their set's commit, so it would take their objects for lasting ones, which cost far more to free.
  "--no-allocation-site-pretenuring",
];
const runsLong = ["web", "worker", "serve", "local", "users", "suppressions"].includes(command);
const withHeapFlags = [...HEAP_FLAGS, ...process.execArgv, ...process.argv.slice(1)];

/** Only the install step and the stacks for development download a runtime. */
async function newerNode() {
  if (command === "install-node") await installNode();
  return findNode() ?? (["local", "test-stack"].includes(command) ? fetchNode() : undefined);
}

function giveUp(advice: string) {
  console.error(
    `Postproof needs Node.js ${OLDEST_MAJOR} or later, and this is ${process.versions.node}. ${advice}`,
  );
  process.exitCode = 1;
}

function relaunch(node: string) {
  const child = spawn(node, withHeapFlags, { stdio: ["inherit", "inherit", "inherit", "ipc"] });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
}

if (Number.parseInt(process.versions.node, 10) >= OLDEST_MAJOR) {
  if (
    runsLong &&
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
  await newerNode().then(
    (node) =>
      node
        ? relaunch(node)
        : giveUp("Upgrade it, or run `npx postproof install-node` once to fetch one for Postproof alone."),
    (error) => giveUp(`Getting one failed. ${error.message}`),
  );
}
