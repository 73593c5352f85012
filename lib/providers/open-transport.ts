import { type ApiRoute, isSmtpRoute, type Route } from "../config/routes.ts";
import type { Settings } from "../config/settings.ts";
import { openApiTransport } from "./http/transport.ts";
import { openSmtpTransport } from "./smtp/transport.ts";
import type { Transport } from "./transport.ts";

/** Connects to nothing until it is used. Throws an OperatorError for a file of the route that cannot be used. */
export function openTransport(route: Route, settings: Settings): Transport {
  // The settings let no route start that has neither a relay nor a provider.
  return isSmtpRoute(route)
    ? openSmtpTransport(route, settings)
    : openApiTransport(route as ApiRoute, settings);
}
