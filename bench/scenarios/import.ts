import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { median, percentile, printTable, range } from "../figures.ts";
import { callOnce } from "../load.ts";
import { startPostproof } from "../postproof.ts";
import { cpuMsOf } from "../processes.ts";
import type { Rig } from "../rig.ts";

const ROWS = 400_000;
const BETWEEN_CALLS_MS = 50;

/** A large file of users, and the same file again, while a sign-up is requested twenty times a second. */
export async function run(rig: Rig) {
  const postproof = await startPostproof(rig);
  const folder = mkdtempSync(join(tmpdir(), "postproof-bench-"));
  rig.hold({ stop: () => rmSync(folder, { recursive: true }) });
  const file = join(folder, "users.csv");
  const lines = range(ROWS).map(
    (id) => `${id},Person ${id},person-${id}@example.test,${new Date(1.4e12 + id * 777_777).toISOString()}`,
  );
  writeFileSync(file, `user_id,name,email,verified_at\n${lines.join("\n")}\n`);

  async function measure(name: string) {
    const startedAt = performance.now();
    const child = spawn(process.execPath, ["bin/postproof.js", "users", "import", file], {
      env: postproof.environment as Record<string, string> as NodeJS.ProcessEnv,
      stdio: ["ignore", "ignore", "inherit"],
    });
    const callsMs: number[] = [];
    let [cpuMs, peakMb] = [0, 0];
    while (child.exitCode === null && child.signalCode === null) {
      const peakKb = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1] ?? 0;
      [cpuMs, peakMb] = [cpuMsOf(child.pid ?? 0), Math.max(peakMb, Number(peakKb) / 1024)];
      const calledAt = performance.now();
      await callOnce(
        postproof.url,
        postproof.post("/verifications", { email: `${crypto.randomUUID()}@example.test` }),
      );
      callsMs.push(performance.now() - calledAt);
      await sleep(BETWEEN_CALLS_MS);
    }
    const seconds = (performance.now() - startedAt) / 1000;
    const [stored] = await postproof.sql("select count(imported_at)::int from postproof.users");
    if (child.exitCode !== 0 || stored?.count !== ROWS) throw new Error("not every user was imported");
    return [name, seconds, cpuMs / 1000, peakMb, median(callsMs), percentile(callsMs, 99)];
  }

  printTable(
    [
      "400,000 rows",
      "Seconds",
      "CPU seconds",
      "Peak MB",
      "A request meanwhile, median ms",
      "99th percentile",
    ],
    [await measure("New users"), await measure("The same file again")],
  );
}
