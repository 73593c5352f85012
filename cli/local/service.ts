import { type SpawnOptions, spawn } from "node:child_process";
import pWaitFor from "p-wait-for";
import { OperatorError } from "../../lib/base/operator-error.ts";

const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 15_000;
const OUTPUT_KEPT = 4000;
const posix = process.platform !== "win32";

export type Service = {
  stop(): Promise<void>;
  /** Resolves, with the reason, only when the program ends without having been asked to. */
  crashed: Promise<Error>;
};

/** Interrupts `pid` when this process dies, even by SIGKILL, which closes the pipe. Windows does so itself. */
function tether(pid: number) {
  return spawn("/bin/sh", ["-c", 'read _; kill -INT "$0"', String(pid)], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
}

/** Runs a server program until it is stopped, and resolves once `ready` no longer throws or gives false. */
export async function startService(
  name: string,
  [command, ...args]: [string, ...string[]],
  ready: () => Promise<boolean>,
  options: SpawnOptions = {},
): Promise<Service> {
  // In a process group of its own, so that Ctrl-C does not stop it under the worker that still needs it.
  const child = spawn(command, args, { ...options, detached: posix, stdio: ["ignore", "pipe", "pipe"] });
  const watchdog = posix && child.pid ? tether(child.pid) : undefined;
  let output = "";
  const keep = (text: unknown) => {
    output = `${output}${text}`.slice(-OUTPUT_KEPT);
  };
  child.stdout?.on("data", keep);
  child.stderr?.on("data", keep);
  child.on("error", keep);

  let stopping = false;
  let failure: Error | undefined;
  const crashed = Promise.withResolvers<Error>();
  const closed = new Promise<void>((resolve) =>
    child.once("close", () => {
      watchdog?.kill();
      failure = new OperatorError(`${name} stopped:\n${output.trim()}`);
      if (!stopping) crashed.resolve(failure);
      resolve();
    }),
  );

  async function stop() {
    stopping = true;
    child.kill("SIGINT");
    const deadline = setTimeout(() => child.kill("SIGKILL"), STOP_TIMEOUT_MS);
    await closed;
    clearTimeout(deadline);
  }

  try {
    await pWaitFor(() => (failure ? Promise.reject(failure) : ready().catch(() => false)), {
      timeout: { milliseconds: START_TIMEOUT_MS, message: new OperatorError(`${name} did not get ready.`) },
    });
  } catch (error) {
    await stop();
    throw error;
  }
  return { stop, crashed: crashed.promise };
}
