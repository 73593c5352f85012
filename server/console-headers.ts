import type { IncomingMessage, ServerResponse } from "node:http";
import { randomHex } from "../lib/base/ids.ts";

export const isConsolePath = (target = "") => /^\/admin(\/|\?|$)/.test(target);

/** A sample mail or page. A template of the operator's gets no origin, script or form, even in a tab of its own. */
const PREVIEW_POLICY =
  "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src https: http: data:; frame-ancestors 'self'";

export function guardConsole(request: IncomingMessage, response: ServerResponse) {
  const [path, query] = request.url?.split(/\?(.*)/s) ?? [];
  const policy = [
    "default-src 'none'",
    `script-src 'self' 'nonce-${randomHex(16)}'`,
    "style-src 'self'",
    "connect-src 'self'",
    "img-src data:",
    "frame-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
  // Next takes the nonce for its inline scripts from the request.
  request.headers["content-security-policy"] = policy;
  response.setHeader("content-security-policy", path === "/admin/api/apps/preview" ? PREVIEW_POLICY : policy);
  response.setHeader("referrer-policy", "strict-origin");
  response.setHeader("cross-origin-opener-policy", "same-origin");
  response.setHeader("x-robots-tag", "noindex");

  // Next would write the search into the page, and someone may have put an address there. Only the browser reads it.
  const parameters = new URLSearchParams(query);
  if (parameters.has("q")) {
    parameters.delete("q");
    request.url = parameters.size > 0 ? `${path}?${parameters}` : path;
  }
}
