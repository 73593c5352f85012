import { POPULAR_DOMAINS, run } from "@zootools/email-spell-checker";
import editDistance from "damerau-levenshtein";

// One slip of the finger, a swap included. With its own measure, the library would correct ibm.com to aim.com.
const ONE_SLIP = {
  distanceFunction: (typed: string, known: string) => editDistance(typed, known).steps,
  domainThreshold: 1,
  secondLevelThreshold: 1,
  topLevelThreshold: 1,
  // Real providers, each one slip from a larger one.
  domains: [...POPULAR_DOMAINS, "email.com", "line.me"],
};

const countryOf = (domain: string) => /\.([a-z]{2})$/i.exec(domain)?.[1]?.toLowerCase();

function correct(domain: string): string | undefined {
  const meant = run({ email: `local@${domain}`, ...ONE_SLIP })?.domain;
  const [from, to] = [countryOf(domain), meant && countryOf(meant)];
  // Nearly every country's ending is one slip from another's. The library also escapes what is not ASCII.
  return (from && to && from !== to) || meant?.includes("%") ? undefined : meant;
}

/** The address that was probably meant. The form's script and the server both ask this. */
export function suggestAddress(typed: string): string | undefined {
  const [local, domain, ...more] = typed.trim().split("@");
  const meant = local && domain && more.length === 0 && correct(domain);
  // The second look mends a domain with a slip on each side of its dot.
  return meant ? `${local}@${correct(meant) ?? meant}` : undefined;
}
