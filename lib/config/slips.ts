import editDistance from "damerau-levenshtein";
import { type Given, variablesOf } from "./given.ts";
import { prefixOf } from "./prefixes.ts";

/** What reads settings behind its own name: the apps, or the routes. */
export type Owners = { kind: "app" | "route"; listedIn: string; names: string[]; settings: string[] };

/** The local stack and the fixtures export these for the host app, whose .env may be ours too. */
const OF_OUR_TOOLS =
  /^POSTPROOF_(URL|API_KEY(_FILE)?|CONTROL_URL|TEST_(STACK|SMTP_URL|DATABASE_URL)|WEBHOOK_SECRET)$/;
const OF_KUBERNETES = /_(SERVICE_(HOST|PORT(_\w+)?)|PORT_\d+_(TCP|UDP|SCTP)(_(PROTO|PORT|ADDR))?)$/;
// Behind a name that we do not know, others such as DB__HOST or APP__DATABASE_URL are the host app's.
const BEGINS_AN_OWNER = /^(MAIL_FROM|SMTP_URL(_FILE)?)$/;

const steps = (typed: string, known: string) => editDistance(typed.toUpperCase(), known).steps;
const NAMESPACE = "POSTPROOF_";

/** What follows POSTPROOF_, which may have a slip of its own. Undefined for a name that begins otherwise. */
const stemOf = (name: string) =>
  [0, -1, 1]
    .map((more) => NAMESPACE.length + more)
    .filter((end) => steps(name.slice(0, end), NAMESPACE) <= 1)
    .map((end) => name.slice(end))[0];
const isInOurNamespace = (name: string) => Boolean(stemOf(name));

/** The known name that differs in the smallest share of its letters, if that is no more than `maxShare`. */
function nearest(typed: string, known: string[], maxShare = 0.25): string | undefined {
  const shareOf = (name: string) => {
    const stem = stemOf(name) ?? name;
    return Math.min(steps(typed, name), steps(stemOf(typed) ?? typed, stem)) / stem.length;
  };
  const scored = known.map((name) => ({ name, share: shareOf(name) }));
  return scored.filter(({ share }) => share <= maxShare).sort((a, b) => a.share - b.share)[0]?.name;
}

const LOOKS_LIKE_SMTP = /^SMTP_/i;

/** Other mailers read names such as SMTP_HOST and SMTP_PASS. They may be a host app's, so by themselves they stop no start. */
export function noticeOfUnreadSmtp(given: Given, isSetting: (name: string) => boolean): string | undefined {
  const unread = Object.keys(given).filter(
    (name) => LOOKS_LIKE_SMTP.test(name) && !isSetting(name) && !OF_KUBERNETES.test(name),
  );
  if (unread.length === 0) return undefined;
  return `Postproof does not read ${unread.join(", ")}. It takes the relay's host and port from SMTP_URL, and signs in with SMTP_USER and SMTP_PASSWORD.`;
}

/** One fault for each variable that is meant for us and that nothing would read. `settings` are all that exist. */
export function findSlips(given: Given, settings: string[], kinds: Owners[]): string[] {
  const variables = settings.flatMap(variablesOf);
  const owners = kinds.flatMap((kind) => kind.names.map((name) => ({ ...kind, prefix: prefixOf(name) })));
  const prefixes = owners.flatMap(({ prefix }) => prefix || []);
  const kindOf = (variable: string) =>
    kinds.find((kind) => kind.settings.flatMap(variablesOf).includes(variable));

  function misspelt(prefix: string, typed: string) {
    const meant = nearest(typed, variables, 0.4);
    if (meant) return `is no setting: did you mean ${prefix}${meant}?`;
    return "is no setting: remove it, or find the right name in docs/settings.md";
  }

  function misplaced(prefix: string, variable: string) {
    const wanted = kindOf(variable);
    if (!wanted) return `is not read, since this setting is the whole installation's: write ${variable}`;
    if (prefix === "DEFAULT__") return `is not read, since default has the plain names: write ${variable}`;
    const name = prefix.slice(0, -2).toLowerCase();
    const near = nearest(prefix, wanted.names.map(prefixOf).filter(Boolean));
    const advice = prefixes.includes(prefix)
      ? `write it plain, or behind a name in ${wanted.listedIn}`
      : near
        ? `did you mean ${near}${variable}?`
        : `add it to ${wanted.listedIn}, or remove the variable`;
    return `is not read, since no ${wanted.kind} is called ${name}: ${advice}`;
  }

  function slipIn(name: string): string | undefined {
    const [, prefix = "", rest = ""] = /^(\w+__)?(.*)$/s.exec(name) ?? [];
    const isSetting = variables.includes(rest);
    const owner = prefix ? owners.find((one) => one.prefix === prefix) : undefined;
    if (isSetting && (!prefix || owner?.settings.flatMap(variablesOf).includes(rest))) return undefined;
    if (OF_KUBERNETES.test(rest) || OF_OUR_TOOLS.test(rest)) return undefined;
    if (isSetting) {
      const isNearOwner = kindOf(rest) && nearest(prefix, prefixes);
      const isOurs = owner || isNearOwner || isInOurNamespace(rest) || BEGINS_AN_OWNER.test(rest);
      return isOurs ? misplaced(prefix, rest) : undefined;
    }
    if (isInOurNamespace(rest)) return misspelt(prefix, rest);
    if (owner) {
      const plainNamed = owner.settings.filter((setting) => !isInOurNamespace(setting));
      if (nearest(rest, plainNamed.flatMap(variablesOf))) return misspelt(prefix, rest);
      return owner.kind === "route" && LOOKS_LIKE_SMTP.test(rest)
        ? `is no setting: a relay is given by ${prefix}SMTP_URL, ${prefix}SMTP_USER and ${prefix}SMTP_PASSWORD`
        : undefined;
    }
    const shortened = prefixes.find((known) => name.startsWith(`${known.slice(0, -1)}POSTPROOF_`));
    const meant = shortened && name.slice(shortened.length - 1);
    return meant && !OF_OUR_TOOLS.test(meant) ? misspelt(shortened, meant) : undefined;
  }

  return Object.keys(given).flatMap((name) => {
    const slip = slipIn(name);
    return slip ? `${name} ${slip}` : [];
  });
}
