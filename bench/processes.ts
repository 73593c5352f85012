import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import pWaitFor from "p-wait-for";

/** User and system time of a process, from Linux's /proc, which counts in hundredths of a second. */
export function cpuMsOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
    .replace(/^.*\) /s, "")
    .split(" ");
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

/** Runs a Node.js program until `health` answers. Its log is written, as in production, but not kept. */
export async function startNode(args: string[], variables: Record<string, string>, health: string) {
  const env = { PATH: process.env.PATH, NODE_OPTIONS: process.env.NODE_OPTIONS, ...variables };
  const child = spawn(process.execPath, args, {
    env: { ...env, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
    stdio: ["ignore", "ignore", "inherit"],
  });
  const exited = once(child, "exit");
  const pid = child.pid ?? 0;
  await pWaitFor(
    () => {
      if (child.exitCode !== null) throw new Error(`${args.join(" ")} stopped`);
      return fetch(health, { headers: { "x-forwarded-for": "10.0.0.1" } }).then(
        (response) => response.ok,
        () => false,
      );
    },
    { timeout: 60_000 },
  );
  const megabytes = (field: string) =>
    Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
  return {
    pid,
    cpuMs: () => cpuMsOf(pid),
    memoryMb: () => megabytes("VmRSS"),
    peakMemoryMb: () => megabytes("VmHWM"),
    async stop() {
      child.kill("SIGTERM");
      await exited;
    },
  };
}
