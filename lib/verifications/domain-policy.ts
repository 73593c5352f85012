import { OperatorError } from "../base/operator-error.ts";
import { decodeText } from "../config/decode-text.ts";
import { readSettingFile } from "../config/setting-file.ts";
import type { Settings } from "../config/settings.ts";
import { parseDomainList } from "./domain-list.ts";

export type DomainRefused = { outcome: "domain_not_allowed" };

// The largest public lists of disposable domains have about 3 MB.
const MAX_FILE_KILOBYTES = 16 * 1024;

type ListSetting = "POSTPROOF_ALLOWED_DOMAINS_FILE" | "POSTPROOF_DENIED_DOMAINS_FILE";
type Lists = Pick<Settings, ListSetting>;

function readList(settings: Lists, setting: ListSetting): Set<string> {
  const domains = (settings[setting] ?? []).flatMap((path) =>
    parseDomainList(decodeText(readSettingFile(setting, path, MAX_FILE_KILOBYTES)), `${setting}: ${path}`),
  );
  return new Set(domains);
}

/**
 * Reads the lists, once, and says of a domain whether it may be verified. An entry covers its subdomains, and the
 * nearest entry decides; of two alike, the denial.
 */
export function createDomainPolicy(settings: Lists): (domain: string) => boolean {
  const allowed = readList(settings, "POSTPROOF_ALLOWED_DOMAINS_FILE");
  const denied = readList(settings, "POSTPROOF_DENIED_DOMAINS_FILE");
  if (settings.POSTPROOF_ALLOWED_DOMAINS_FILE && allowed.size === 0) {
    throw new OperatorError(
      "POSTPROOF_ALLOWED_DOMAINS_FILE names no domain, so every address would be refused",
    );
  }
  return function allows(domain): boolean {
    if (denied.has(domain)) return false;
    if (allowed.has(domain)) return true;
    const dot = domain.indexOf(".");
    return dot < 0 ? allowed.size === 0 : allows(domain.slice(dot + 1));
  };
}
