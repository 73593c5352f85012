import ipaddr from "ipaddr.js";
import type { Settings } from "../config/settings.ts";
import { keyedDigest } from "../verifications/proofs.ts";

/** Stands for a caller in budgets and refusals: its IPv4 address or IPv6 /64, under the secret. */
export function ipDigestOf(settings: Settings, ip: string): string {
  const address = ipaddr.process(ip);
  const bytes = address.toByteArray().slice(0, 8);
  return keyedDigest(settings.POSTPROOF_SECRET[0], `caller:${bytes.join(".")}`);
}
