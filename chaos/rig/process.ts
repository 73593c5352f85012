import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { freePort, LOOPBACK } from "../../cli/local/ports.ts";
import type { Note } from "./recorder.ts";

/** Many times what either takes: these only keep a run from waiting for ever. */
const START_MS = 180_000;
const STOP_MS = 90_000;

export type Command = { script: string; cwd: string; env: Record<string, string> };
export type Role = Awaited<ReturnType<typeof startRole>>;

const run = promisify(execFile);
const environmentOf = (env: Command["env"]) => ({ ...env, NODE_ENV: "production" as const });

export const runCommand = async ({ script, cwd, env }: Command, ...args: string[]) =>
  (await run(process.execPath, [script, ...args], { cwd, env: environmentOf(env) })).stdout.trim();

const children = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});

/** One web or worker process, which keeps its port across restarts. Its output goes to the file `log`. */
export async function startRole(
  role: "web" | "worker",
  name: string,
  command: Command,
  log: number,
  note: Note,
) {
  const port = await freePort();
  const env = environmentOf({
    ...command.env,
    [role === "web" ? "PORT" : "POSTPROOF_WORKER_PORT"]: `${port}`,
  });
  let child: ChildProcess;
  let serving = false;
  let launches = 0;

  const answers = () =>
    fetch(`http://${LOOPBACK}:${port}/healthz`, { signal: AbortSignal.timeout(5000) }).then(
      (response) => response.ok,
      () => false,
    );

  function launch() {
    // So that its backends can be told from those of every other process, its own forerunners included.
    const DATABASE_URL = `${command.env.DATABASE_URL}?application_name=postproof-${role}-${port}-${++launches}`;
    const launched = spawn(process.execPath, [command.script, role], {
      cwd: command.cwd,
      env: { ...env, DATABASE_URL },
      stdio: ["ignore", log, log],
    });
    children.add(launched);
    launched.once("exit", (code, signal) => {
      children.delete(launched);
      if (serving) note({ is: "mishap", process: name, what: `ended by itself (${code ?? signal})` });
      serving = false;
    });
    child = launched;
  }

  /** A process refuses to start while the database is away, so it is started again, as a supervisor would. */
  async function start() {
    const deadline = performance.now() + START_MS;
    do {
      if (performance.now() > deadline) throw new Error(`${name} did not start`);
      if (!children.has(child)) launch();
      await sleep(200);
    } while (!(await answers()));
    serving = true;
  }

  async function end(signal: "SIGKILL" | "SIGTERM") {
    if (!children.has(child)) return;
    serving = false;
    const exited = once(child, "exit");
    child.kill(signal);
    const deadline = setTimeout(() => child.kill("SIGKILL"), STOP_MS);
    const [code] = await exited;
    clearTimeout(deadline);
    if (signal === "SIGTERM" && code !== 0) {
      note({ is: "mishap", process: name, what: code ? `ended with ${code} on SIGTERM` : "ignored SIGTERM" });
    }
  }

  await start();
  return {
    name,
    port,
    start,
    end,
    freeze: () => void child.kill("SIGSTOP"),
    thaw: () => void child.kill("SIGCONT"),
    residentMegabytes: async () =>
      Number((await run("ps", ["-o", "rss=", "-p", `${child.pid}`])).stdout) / 1024,
    stop: () => end("SIGTERM"),
  };
}
