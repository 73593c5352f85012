import type { LookUp } from "./dns.ts";
import { type Finding, fault, ok, warning } from "./finding.ts";

// RFC 7208, section 4.6.4: past this many, receivers treat the record as broken.
const MAX_LOOKUPS = 10;
const NEEDS_LOOKUP = /^[-+~?]?(a|mx|ptr|exists|include|redirect)([:=/]|$)/;
const NAMES_RECORD = /^(?:[-+~?]?include:|redirect=)(.+)$/;
const IS_TERM =
  /^([-+~?]?(all|(a|mx|ptr)([:/]\S+)?|(include|exists):[^,]+|ip[46]:[\da-f.:/]+)|[a-z][\w.-]*=\S*)$/;

/** Whether receivers can use the domain's record. Which servers it must name is known only to the provider. */
export async function checkSpf(lookUp: LookUp, domain: string): Promise<Finding> {
  const example = `Publish one TXT record at ${domain} that names your provider, such as: v=spf1 include:PROVIDER ~all`;
  const names = [domain];
  let own: string[] = [];
  let lookups = 0;

  for (const name of names) {
    const records = (await lookUp(name)).filter((record) => /^v=spf1( |$)/i.test(record));
    if (records.length !== 1) {
      const count = records.length === 0 ? "no SPF record" : `${records.length} SPF records, so none counts`;
      return name === domain
        ? fault(`${domain} has ${count}.`, example)
        : fault(
            `The record leads to ${name}, which has ${count}.`,
            "Correct that name, or remove it from the record.",
          );
    }
    const terms = records.join().toLowerCase().trim().split(/ +/).slice(1);
    const wrong = terms.find((term) => !IS_TERM.test(term));
    if (wrong) return fault(`The record of ${name} has an unknown term: ${JSON.stringify(wrong)}.`, example);
    if (name === domain) own = terms;
    // Receivers stop at `all`, and then follow no redirect either.
    const end = terms.findIndex((term) => /^[-+~?]?all$/.test(term));
    const used = end < 0 ? terms : terms.slice(0, end).filter((term) => !term.startsWith("redirect="));
    lookups += used.filter((term) => NEEDS_LOOKUP.test(term)).length;
    if (lookups > MAX_LOOKUPS) {
      return fault(
        `The record needs more than ${MAX_LOOKUPS} DNS look-ups.`,
        "Remove the includes of services that you no longer use.",
      );
    }
    // A name with a macro depends on the mail.
    names.push(
      ...used.flatMap((term) => NAMES_RECORD.exec(term)?.[1] ?? []).filter((next) => !next.includes("%")),
    );
  }

  if (own.some((term) => /^\+?all$/.test(term))) {
    return warning(`${domain} lets every server send in its name.`, "End the record with ~all or -all.");
  }
  if (own.every((term) => /^[-~?]/.test(term)))
    return fault(`${domain} lets no server send in its name.`, example);
  return ok(`${domain}: v=spf1 ${own.join(" ")}`);
}
