import * as unknownPage from "../app/[...unknown]/route.ts";
import * as unknownCall from "../app/api/v1/[...unknown]/route.ts";
import * as resend from "../app/api/v1/verifications/[request_id]/resend/route.ts";
import * as status from "../app/api/v1/verifications/[request_id]/route.ts";
import * as confirm from "../app/api/v1/verifications/confirm/route.ts";
import * as request from "../app/api/v1/verifications/route.ts";
import * as inbox from "../app/r/[requestId]/route.ts";
import * as link from "../app/v/[[...token]]/route.ts";
import type { CallContract } from "../lib/contract/call-contract.ts";
import { callsAt } from "../lib/contract/paths.ts";
import { preflight } from "../lib/http/cors.ts";
import { headersOf, problemReply } from "../lib/http/reply.ts";

export type DirectRoute = (request: Request) => Response | Promise<Response>;

// The server calls the busiest route handlers itself, because Next's router costs more than their work.
const DIRECT_CALLS = new Map(
  [request.POST, confirm.POST, status.GET, resend.POST].map((handler) => [handler.contract, handler]),
);
const DIRECT_PAGES: [method: string, path: RegExp, route: DirectRoute][] = [
  ["GET", /^\/r\/\w+$/, inbox.GET],
  ["POST", /^\/r\/\w+$/, inbox.POST],
  // In every spelling: Next would refuse a broken escape, and answer a trailing slash with a redirect that is cached.
  ["GET", /^\/v(\/|$)/, link.GET],
  ["HEAD", /^\/v(\/|$)/, link.GET],
  ["POST", /^\/v(\/|$)/, link.POST],
];

const pathOf = (target: string) => target.split("?", 1)[0] ?? "";

/** A browser's question before a call that needs no key. */
export const isPreflight = (method = "", target = "") =>
  method === "OPTIONS" && Boolean(callsAt(pathOf(target))?.calls.some(({ auth }) => auth === "optional"));

/** The route of a request that does not go through Next. */
export function findDirectRoute(method = "", target = ""): DirectRoute | undefined {
  if (isPreflight(method, target)) return preflight;
  const path = pathOf(target);
  const { calls, params = {} } = callsAt(path) ?? {};
  const call = calls?.find((call) => call.method === method);
  const handler = call && DIRECT_CALLS.get(call);
  // A parameter that needs decoding is left to Next.
  if (handler && Object.values(params).every((value) => /^\w+$/.test(value))) {
    return (request) => handler(request, { params: Promise.resolve(params) });
  }
  const page = DIRECT_PAGES.find(([pageMethod, pattern]) => pageMethod === method && pattern.test(path));
  if (page) return page[2];
  if (wouldTripNext(method, path)) {
    if (!path.startsWith("/api/")) return unknownPage.GET;
    return (request) => unknownCall.GET(request, { params: Promise.resolve({}) });
  }
  return calls && !call && method !== "HEAD" && method !== "OPTIONS" ? () => wrongMethod(calls) : undefined;
}

/** Next's own 405 has no body and no `Allow`. */
function wrongMethod(calls: CallContract[]): Response {
  const methods = calls.map((call) => call.method);
  const reply = problemReply("method_not_allowed", { detail: `Use ${methods.join(" or ")}` });
  const headers = { ...headersOf(reply), allow: methods.join(", ") };
  return new Response(JSON.stringify(reply.body), { status: reply.status, headers });
}

/** Next answers these with a bare 500: its own error pages, a broken escape, and what a `Request` cannot hold. */
function wouldTripNext(method: string, path: string): boolean {
  try {
    return (
      method === "TRACE" ||
      /^\*|^(\w+:\/\/[^/]*)?\/(_global-error|_error|500)\b/.test(decodeURIComponent(path))
    );
  } catch {
    return true;
  }
}
