import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { correlationIdFrom } from "../lib/base/ids.ts";
import { renderOverloaded } from "../lib/hosted-pages/overloaded.ts";
import { shareSite } from "../lib/hosted-pages/shared-site.ts";
import { createSite, type Site } from "../lib/hosted-pages/site.ts";
import { CALLER_HEADER, CORRELATION_HEADER } from "../lib/http/call.ts";
import { faultReply, headersOf } from "../lib/http/reply.ts";
import { shareRuntime } from "../lib/http/shared-runtime.ts";
import type { Runtime } from "../lib/runtime.ts";
import { callerAddress } from "./caller-address.ts";
import { guardConsole, isConsolePath } from "./console-headers.ts";
import { type DirectRoute, findDirectRoute } from "./direct-routes.ts";
import { createIntake, type Handler } from "./intake.ts";
import { overwriteHeader } from "./node-http.ts";

function shed(site: Site, request: IncomingMessage, response: ServerResponse) {
  if (request.headers.accept?.includes("text/html") && !request.url?.startsWith("/api/")) {
    const page = renderOverloaded(
      site,
      request.headers["accept-language"],
      String(response.getHeader(CORRELATION_HEADER)),
    );
    return void response.writeHead(page.status, page.headers).end(page.body);
  }
  const reply = faultReply("unavailable");
  response.writeHead(reply.status, headersOf(reply)).end(JSON.stringify(reply.body));
}

/** What needs the socket, or must hold for every route. All that it does not serve itself goes to `next`. */
export function createFront(runtime: Runtime, next: Handler): RequestListener {
  const site = createSite(runtime.settings);
  shareRuntime(runtime);
  shareSite(site);

  const routes = new WeakMap<object, DirectRoute>();
  // Next shares the process, and must keep the real Request and Response.
  const direct = getRequestListener((request, { incoming }) => routes.get(incoming)?.(request), {
    overrideGlobalObjects: false,
  });

  function serve(request: IncomingMessage, response: ServerResponse) {
    overwriteHeader(request, CORRELATION_HEADER, String(response.getHeader(CORRELATION_HEADER)));
    overwriteHeader(
      request,
      CALLER_HEADER,
      callerAddress(request, runtime.settings.POSTPROOF_TRUSTED_PROXIES),
    );
    if (isConsolePath(request.url)) guardConsole(request, response);
    const route = findDirectRoute(request.method, request.url);
    if (!route) return next(request, response);
    routes.set(request, route);
    return direct(request, response);
  }

  const take = createIntake(
    serve,
    (request, response) => shed(site, request, response),
    () => runtime.counters.add("call.shed"),
  );

  return (request, response) => {
    response.setHeader(CORRELATION_HEADER, correlationIdFrom(request.headers[CORRELATION_HEADER]));
    response.setHeader("x-content-type-options", "nosniff");
    take(request, response);
  };
}
