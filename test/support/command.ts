import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { packagePath } from "../../lib/base/package-path.ts";
import { scratchFolder } from "./files.ts";

/** Starts the command of the last `npm run build`, with this environment alone. It ends with the test. */
export function startCommand(args, env, { cwd = scratchFolder(), input = "" } = {}) {
  const child = spawn(process.execPath, [packagePath("bin/postproof.js"), ...args], {
    env: { ...env, NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE },
    cwd,
  });
  child.stdin.end(input);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(() => stop("SIGKILL"));
  const lines = () =>
    output.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));

  /** Waits for the log line with this message, and gives it. */
  async function logged(msg) {
    const find = () => lines().find((line) => line.msg === msg);
    await expect.poll(() => find() ?? child.exitCode).not.toBeNull();
    return find() ?? expect.fail(`it ended before "${msg}":\n${(await ended).stderr}`);
  }
  return { ended, stop, lines, logged };
}

export const runCommand = (...options) => startCommand(...options).ended;
