import { type ApiRoute, isSmtpRoute, type Route } from "../config/routes.ts";
import { apiUrlOf } from "./http/transport.ts";

/** The host that a route sends to, with a relay's port. It holds no secret, so it may be shown. */
export const serverOf = (route: Route) =>
  isSmtpRoute(route) ? `${route.SMTP_URL.host}:${route.SMTP_URL.port}` : apiUrlOf(route as ApiRoute).host;
