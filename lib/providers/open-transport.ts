import { OperatorError } from "../base/operator-error.ts";
import { isSmtpRoute, type Route } from "../config/routes.ts";
import type { Settings } from "../config/settings.ts";
import { openSmtpTransport } from "./smtp/transport.ts";
import type { Transport } from "./transport.ts";

/** Connects to nothing until it is used. Throws an OperatorError for a file of the route that cannot be used. */
export function openTransport(route: Route, settings: Settings): Transport {
  if (isSmtpRoute(route)) return openSmtpTransport(route, settings);
  throw new OperatorError(`The route ${route.name} has no SMTP_URL`);
}
