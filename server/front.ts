import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { correlationIdFrom } from "../lib/base/ids.ts";
import { shareSites } from "../lib/hosted-pages/shared-site.ts";
import { createSites } from "../lib/hosted-pages/site.ts";
import type { Answer } from "../lib/http/answer.ts";
import { CALLER_HEADER, CORRELATION_HEADER } from "../lib/http/call.ts";
import { shareRuntime } from "../lib/http/shared-runtime.ts";
import type { Runtime } from "../lib/runtime.ts";
import { callerAddress } from "./caller-address.ts";
import { guardConsole, isConsolePath } from "./console-headers.ts";
import { type DirectRoute, findDirectRoute, isPreflight } from "./direct-routes.ts";
import { createIntake, type Handler } from "./intake.ts";
import { overwriteHeader } from "./node-http.ts";
import { overloadedAnswer } from "./overloaded.ts";
import { createRequesterOf } from "./requester.ts";

type Routed = IncomingMessage & { route: DirectRoute };

function send(response: ServerResponse, { status, headers, body }: Answer) {
  response.statusCode = status;
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  response.end(body);
}

/** What needs the socket, or must hold for every route. All that it does not serve itself goes to `next`. */
export function createFront(runtime: Runtime, next: Handler): RequestListener {
  const sites = createSites(runtime.settings);
  shareRuntime(runtime);
  shareSites(sites);

  const direct = getRequestListener(
    async (request, { incoming, outgoing }) => {
      send(outgoing as ServerResponse, await (incoming as Routed).route(request));
      return RESPONSE_ALREADY_SENT;
    },
    // Next shares the process, and must keep the real Request and Response.
    { overrideGlobalObjects: false },
  );

  function serve(request: IncomingMessage, response: ServerResponse) {
    if (isConsolePath(request.url)) guardConsole(request, response);
    const route = findDirectRoute(request.method, request.url);
    if (!route) return next(request, response);
    (request as Routed).route = route;
    return direct(request, response);
  }

  const take = createIntake({
    serve,
    requesterOf: createRequesterOf(runtime.db),
    // An orchestrator restarts a process that fails the probe, and a browser that fails a preflight never sees the 503.
    isNeverShed: ({ method, url }) => url === "/healthz" || isPreflight(method, url),
    refuse(request) {
      runtime.counters.add("call.shed");
      return overloadedAnswer(runtime.settings, sites, request);
    },
  });

  return (request, response) => {
    const correlationId = correlationIdFrom(request.headers[CORRELATION_HEADER]);
    overwriteHeader(request, CORRELATION_HEADER, correlationId);
    overwriteHeader(
      request,
      CALLER_HEADER,
      callerAddress(request, runtime.settings.POSTPROOF_TRUSTED_PROXIES),
    );
    response.setHeader(CORRELATION_HEADER, correlationId);
    response.setHeader("x-content-type-options", "nosniff");
    take(request, response);
  };
}
