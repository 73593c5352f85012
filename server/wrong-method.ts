import { CALLS } from "../lib/contract/calls.ts";
import { headersOf, problemReply } from "../lib/http/reply.ts";

// As in Next's router, a fixed name goes before a parameter.
const PATHS = [...Map.groupBy(Object.values(CALLS), (call) => call.path)]
  .toSorted(([a], [b]) => Number(a.includes("{")) - Number(b.includes("{")))
  .map(([path, calls]) => ({
    pattern: new RegExp(`^/api/v1${path.replace(/\{\w+\}/g, "[^/]+")}$`),
    methods: calls.map((call) => call.method.toUpperCase()),
  }));

/** The problem for a call of the API by a method that its path lacks. Next's own 405 has no body and no `Allow`. */
export function wrongMethodRoute(method: string, path: string): (() => Response) | undefined {
  if (method === "HEAD" || method === "OPTIONS") return undefined;
  const methods = PATHS.find(({ pattern }) => pattern.test(path))?.methods;
  if (!methods || methods.includes(method)) return undefined;
  const reply = problemReply("method_not_allowed", { detail: `Use ${methods.join(" or ")}` });
  const headers = { ...headersOf(reply), allow: methods.join(", ") };
  return () => new Response(JSON.stringify(reply.body), { status: reply.status, headers });
}
