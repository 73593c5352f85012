import { isIPv4 } from "node:net";
import ipaddr from "ipaddr.js";
import { keyedDigest } from "../base/keyed-digest.ts";
import type { Settings } from "../config/settings.ts";
import { subjectIn } from "./kinds.ts";

/** What counts as one caller: an IPv4 address, or an IPv6 /64. */
export const networkOf = (ip: string) =>
  isIPv4(ip) ? ip : ipaddr.process(ip).toByteArray().slice(0, 8).join(".");

/** Stands for a caller in one app's budgets and refusals: its network, under the secret. */
export const ipDigestOf = (settings: Settings, app: string, ip: string): string =>
  subjectIn(app, keyedDigest(settings.POSTPROOF_SECRET[0], `caller:${networkOf(ip)}`));
