import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import proxyaddr from "proxy-addr";
import type { Settings } from "../lib/config/settings.ts";

/** Some proxies add the caller's port, and a link-local address carries its zone. */
const bare = (address: string) =>
  address.replace(/^\[(.*)\](:\d+)?$|^([\d.]+):\d+$/, "$1$3").replace(/%.*/s, "");

/** The nearest address that no trusted proxy vouches for. What lies beyond it is the caller's own claim. */
export function callerAddress(
  request: IncomingMessage,
  trusts: Settings["POSTPROOF_TRUSTED_PROXIES"],
): string {
  const chain = proxyaddr.all(request, (address, hop) => Boolean(address) && trusts(bare(address), hop));
  // An entry that is no address counts against the proxy that passed it on.
  return chain.map((address) => bare(address ?? "")).findLast((address) => isIP(address)) ?? "0.0.0.0";
}
