import type { Stoppable } from "../lib/base/repeat.ts";
import { readSettings } from "../lib/config/settings.ts";
import { sendConsoleTo } from "../lib/observability/log.ts";
import { createRuntime } from "../lib/runtime.ts";
import { untilSignalled } from "./until-signalled.ts";

// A worker alone never loads Next.js.
const STARTERS = {
  web: async () => (await import("../server/main.ts")).startWeb,
  worker: async () => (await import("../worker/main.ts")).startWorker,
};

/** Runs until a signal, or a migration that shuts this release out, then finishes the work in hand. */
export async function runRoles(...roles: (keyof typeof STARTERS)[]) {
  const signalled = untilSignalled();
  const runtime = await createRuntime(readSettings());
  sendConsoleTo(runtime.log);
  const started: Stoppable[] = [];
  try {
    for (const role of roles) started.push(await (await STARTERS[role]())(runtime));
    await Promise.race([signalled, runtime.outdated.then((error) => Promise.reject(error))]);
    runtime.log.info("stopping");
  } finally {
    await Promise.all(started.map((role) => role.stop()));
    await runtime.close();
  }
}
