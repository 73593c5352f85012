import type { Runtime } from "../runtime.ts";

// Next.js bundles its own copy of `lib`, so the one runtime of the process lives where both copies find it.
const RUNTIME = Symbol.for("postproof.runtime");

export function shareRuntime(runtime: Runtime) {
  Reflect.set(globalThis, RUNTIME, runtime);
}

export function sharedRuntime(): Runtime {
  const runtime: Runtime | undefined = Reflect.get(globalThis, RUNTIME);
  if (!runtime) throw new Error("These routes run inside `postproof web`, not under `next start`");
  return runtime;
}
