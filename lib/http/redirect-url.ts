import { coversUrl } from "../config/redirect-origins.ts";

/** True where a browser would reach one of `origins`, and no parser could read the URL another way. */
export function isAllowedRedirect(text: string, origins: string[]): boolean {
  const url = URL.parse(text);
  if (!url || /[\s\p{C}\\]/u.test(text)) return false;
  // A native app's URL may have no host, as in com.acme.shop:/verified.
  const shape = url.host ? /^[^:]+:\/\/[^/?#@]+([/?#]|$)/ : /^[^:]+:\//;
  return shape.test(text) && coversUrl(origins, url);
}

/** Works on the text, because `URL` would re-encode the host app's query. The result fits a Location header. */
export function withRequestId(redirectUrl: string, requestId: string): string {
  const [, head = "", fragment = ""] = /^([^#]*)(.*)$/s.exec(redirectUrl) ?? [];
  const separator = !head.includes("?") ? "?" : /[?&]$/.test(head) ? "" : "&";
  return `${head}${separator}request_id=${requestId}${fragment}`.replace(/\P{ASCII}+/gu, encodeURI);
}
