import type { App } from "../config/apps.ts";
import { coversOrigin } from "../config/redirect-origins.ts";
import type { Settings } from "../config/settings.ts";
import { routeHandler } from "./answer.ts";
import { sharedRuntime } from "./shared-runtime.ts";

export const ANY_ORIGIN = { "access-control-allow-origin": "*" };

/** For the answers of a call that needs no API key. One that tells of an `app` is for that app's origins alone. */
export function corsHeaders(
  settings: Settings,
  origin: string | null | undefined,
  app?: string,
): Record<string, string> {
  const allows = (one: App | undefined) => one && coversOrigin(one.POSTPROOF_REDIRECT_ORIGINS, origin ?? "");
  if (!origin || !(app ? allows(settings.apps.get(app)) : settings.apps.values().some(allows))) return {};
  return {
    "access-control-allow-origin": origin,
    "access-control-expose-headers": "Retry-After, X-Correlation-ID",
  };
}

/** `Authorization` is not among the allowed headers: a key has no place in a browser. */
export const preflight = routeHandler(async (request) => {
  const headers = {
    ...corsHeaders(sharedRuntime().settings, request.headers.get("origin")),
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": "Content-Type, Idempotency-Key, X-Correlation-ID",
    "access-control-max-age": "7200",
    "cache-control": "no-store",
  };
  return { status: 204, headers, body: null };
});
