import type { IncomingMessage, ServerResponse } from "node:http";
import { randomHex } from "../lib/base/ids.ts";

export const isConsolePath = (target = "") => /^\/admin(\/|\?|$)/.test(target);

export function guardConsole(request: IncomingMessage, response: ServerResponse) {
  const policy = [
    "default-src 'none'",
    `script-src 'self' 'nonce-${randomHex(16)}'`,
    "style-src 'self'",
    "connect-src 'self'",
    "img-src data:",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
  // Next takes the nonce for its inline scripts from the request.
  request.headers["content-security-policy"] = policy;
  response.setHeader("content-security-policy", policy);
  response.setHeader("referrer-policy", "strict-origin");
  response.setHeader("cross-origin-opener-policy", "same-origin");
  response.setHeader("x-robots-tag", "noindex");

  // Next would write the search into the page, and someone may have put an address there. Only the browser reads it.
  const [path, query] = request.url?.split(/\?(.*)/s) ?? [];
  const parameters = new URLSearchParams(query);
  if (parameters.has("q")) {
    parameters.delete("q");
    request.url = parameters.size > 0 ? `${path}?${parameters}` : path;
  }
}
