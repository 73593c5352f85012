import type { IncomingMessage } from "node:http";
import { appAtHost } from "../lib/config/hosts.ts";
import type { Settings } from "../lib/config/settings.ts";
import { API_PREFIX } from "../lib/contract/call-contract.ts";
import { callsAt } from "../lib/contract/paths.ts";
import { renderOverloaded } from "../lib/hosted-pages/overloaded.ts";
import type { Sites } from "../lib/hosted-pages/site.ts";
import { CORRELATION_HEADER } from "../lib/http/call.ts";
import { ANY_ORIGIN, corsHeaders } from "../lib/http/cors.ts";
import { faultReply, headersOf } from "../lib/http/reply.ts";

export type OverloadedAnswer = { headers: Record<string, string>; body: string };

/** Those that the path's own handler sends, without which a browser would hide the 503 from the page. */
function corsHeadersAt(settings: Settings, path: string, origin: string | undefined) {
  if (path === "/openapi.json") return ANY_ORIGIN;
  const needsNoKey =
    callsAt(path)?.calls.some(({ auth }) => auth === "optional") ?? path.startsWith(`${API_PREFIX}/`);
  return needsNoKey ? corsHeaders(settings, origin) : {};
}

/** The 503 for a call that there is no room for: a page for a person, and else a problem. */
export function overloadedAnswer(
  settings: Settings,
  sites: Sites,
  { url = "", headers }: IncomingMessage,
): OverloadedAnswer {
  const [path = ""] = url.split("?", 1);
  if (headers.accept?.includes("text/html") && !path.startsWith("/api/")) {
    const site = sites(appAtHost(settings, headers.host).name);
    return renderOverloaded(site, headers["accept-language"], String(headers[CORRELATION_HEADER]));
  }
  const reply = faultReply("unavailable");
  return {
    headers: { ...headersOf(reply), ...corsHeadersAt(settings, path, headers.origin) },
    body: JSON.stringify(reply.body),
  };
}
