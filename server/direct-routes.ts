import * as unknownPage from "../app/[...unknown]/route.ts";
import * as unknownCall from "../app/api/v1/[...unknown]/route.ts";
import * as resend from "../app/api/v1/verifications/[requestId]/resend/route.ts";
import * as status from "../app/api/v1/verifications/[requestId]/route.ts";
import * as confirm from "../app/api/v1/verifications/confirm/route.ts";
import * as request from "../app/api/v1/verifications/route.ts";
import * as inbox from "../app/r/[requestId]/route.ts";
import * as link from "../app/v/[[...token]]/route.ts";
import { wrongMethodRoute } from "./wrong-method.ts";

// biome-ignore lint/suspicious/noExplicitAny: each pattern's named groups are its handler's params
type Handler = (request: Request, context: { params: Promise<any> }) => Response | Promise<Response>;

/**
 * The busiest route handlers, which the server calls itself, because Next's router costs more than their work.
 */
const DIRECT_ROUTES: [method: string, path: RegExp, handler: Handler][] = [
  ["POST", /^\/api\/v1\/verifications$/, request.POST],
  ["POST", /^\/api\/v1\/verifications\/confirm$/, confirm.POST],
  ["GET", /^\/api\/v1\/verifications\/(?<requestId>req_\w+)$/, status.GET],
  ["POST", /^\/api\/v1\/verifications\/(?<requestId>req_\w+)\/resend$/, resend.POST],
  ["GET", /^\/r\/\w+$/, inbox.GET],
  ["POST", /^\/r\/\w+$/, inbox.POST],
  // In every spelling: Next would refuse a broken escape, and answer a trailing slash with a redirect that is cached.
  ["GET", /^\/v(\/|$)/, link.GET],
  ["HEAD", /^\/v(\/|$)/, link.GET],
  ["POST", /^\/v(\/|$)/, link.POST],
];

export type DirectRoute = (request: Request) => Response | Promise<Response>;

export function findDirectRoute(method = "", target = ""): DirectRoute | undefined {
  const [path = ""] = target.split("?", 1);
  for (const [routeMethod, pattern, handler] of DIRECT_ROUTES) {
    const match = routeMethod === method && pattern.exec(path);
    if (match) return (request) => handler(request, { params: Promise.resolve(match.groups ?? {}) });
  }
  if (wouldTripNext(method, path)) {
    const handler: Handler = path.startsWith("/api/") ? unknownCall.GET : unknownPage.GET;
    return (request) => handler(request, { params: Promise.resolve({}) });
  }
  return wrongMethodRoute(method, path);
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
