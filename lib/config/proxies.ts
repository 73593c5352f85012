import { isLoopback } from "../base/loopback.ts";
import { OperatorError } from "../base/operator-error.ts";
import { urlWithProtocol } from "./setting-types.ts";

/** Other programs read these too, so a value is judged only where a call would use it. */
export function readProxies(given: Record<string, string>) {
  const read = (name: string) => given[name.toLowerCase()] ?? given[name] ?? "";
  return { HTTPS_PROXY: read("HTTPS_PROXY"), HTTP_PROXY: read("HTTP_PROXY"), NO_PROXY: read("NO_PROXY") };
}

export type Proxies = ReturnType<typeof readProxies>;

/** The proxy for a URL's scheme, or "" for none. The HTTP client applies NO_PROXY. */
export function proxyFor(url: URL, proxies: Proxies): string {
  const name = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const text = proxies[name];
  // Plain HTTP may carry a key on loopback only because it never leaves the machine.
  if (!text || (name === "HTTP_PROXY" && isLoopback(url.hostname))) return "";
  const proxy = urlWithProtocol(text.includes("://") ? text : `http://${text}`, "http:", "https:", "socks5:");
  if (proxy) return proxy.href;
  throw new OperatorError(`${name} is wrong: give a URL such as http://proxy.acme.example:3128`);
}
