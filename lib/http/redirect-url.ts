/** True where a browser would reach one of `origins`, and no parser could read the URL another way. */
export function isAllowedRedirect(text: string, origins: string[]): boolean {
  if (!/^https?:\/\/[^/?#@]+([/?#]|$)/i.test(text) || /[\s\p{C}\\]/u.test(text)) return false;
  return origins.includes(URL.parse(text)?.origin ?? "");
}

/** Works on the text, because `URL` would re-encode the host app's query. The result fits a Location header. */
export function withRequestId(redirectUrl: string, requestId: string): string {
  const [, head = "", fragment = ""] = /^([^#]*)(.*)$/s.exec(redirectUrl) ?? [];
  const separator = !head.includes("?") ? "?" : /[?&]$/.test(head) ? "" : "&";
  return `${head}${separator}request_id=${requestId}${fragment}`.replace(/\P{ASCII}+/gu, encodeURI);
}
