import { OperatorError } from "../base/operator-error.ts";
import type { App } from "../config/apps.ts";
import { decodeText } from "../config/decode-text.ts";
import { readSettingFile } from "../config/setting-file.ts";
import type { Settings } from "../config/settings.ts";
import { parseDomainList } from "./domain-list.ts";

export type DomainRefused = { outcome: "domain_not_allowed" };

// The largest public lists of disposable domains have about 3 MB.
const MAX_FILE_KILOBYTES = 16 * 1024;

type ListSetting = "POSTPROOF_ALLOWED_DOMAINS_FILE" | "POSTPROOF_DENIED_DOMAINS_FILE";
type Lists = Pick<App, ListSetting>;

function readList(setting: ListSetting, paths: string[] = []): Set<string> {
  const domains = paths.flatMap((path) =>
    parseDomainList(decodeText(readSettingFile(setting, path, MAX_FILE_KILOBYTES)), `${setting}: ${path}`),
  );
  return new Set(domains);
}

/**
 * Reads the lists, once, and says of a domain whether it may be verified. An entry covers its subdomains, and the
 * nearest entry decides; of two alike, the denial.
 */
export function createDomainPolicy(settings: Lists, read = readList): (domain: string) => boolean {
  const allowed = read("POSTPROOF_ALLOWED_DOMAINS_FILE", settings.POSTPROOF_ALLOWED_DOMAINS_FILE);
  const denied = read("POSTPROOF_DENIED_DOMAINS_FILE", settings.POSTPROOF_DENIED_DOMAINS_FILE);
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

/** Each app's policy. Apps that name the same files share one reading of them. */
export function createDomainPolicies(settings: Settings): (app: string, domain: string) => boolean {
  const lists = new Map<string, Set<string>>();
  const readOnce: typeof readList = (setting, paths) => {
    const list = lists.get(String(paths)) ?? readList(setting, paths);
    lists.set(String(paths), list);
    return list;
  };
  const policies = new Map(
    settings.apps.values().map((app) => [app.name, createDomainPolicy(app, readOnce)]),
  );
  return (app, domain) => policies.get(app)?.(domain) ?? false;
}
