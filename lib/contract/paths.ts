import { API_PREFIX, type CallContract } from "./call-contract.ts";
import { CALLS } from "./calls.ts";

// As in Next's router, a fixed name goes before a parameter.
const PATHS = [...Map.groupBy<string, CallContract>(Object.values(CALLS), (call) => call.path)]
  .toSorted(([a], [b]) => Number(a.includes("{")) - Number(b.includes("{")))
  .map(([path, calls]) => ({
    pattern: new RegExp(`^${API_PREFIX}${path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`),
    calls,
  }));

/** The calls of the API that share a URL's path, and its parameters, still percent-encoded. */
export function callsAt(path: string) {
  for (const { pattern, calls } of PATHS) {
    const match = pattern.exec(path);
    if (match) return { calls, params: match.groups ?? {} };
  }
  return undefined;
}
