import { domainToASCII } from "node:url";
import validator from "validator";
import { OperatorError } from "../base/operator-error.ts";

const COMMENT = /(#|\/\/).*/;
// Commas, semicolons, quotes and brackets: a row of a spreadsheet, or a JSON array.
const BETWEEN_ENTRIES = /[\s\p{Cf},;"'[\]]+/u;
const WILDCARD = /^\*?[.@]/;
const MAX_QUOTED_LENGTH = 80;

function domainOf(entry: string): string | undefined {
  const name = entry.replace(WILDCARD, "").replace(/\.$/, "");
  // domainToASCII reads a URL's host: it would stop at a slash, and take the rest for a path.
  const domain = /[/\\?%]/.test(name) ? "" : domainToASCII(name);
  // A bare word is more often a heading than a top-level domain.
  const options = { require_tld: !WILDCARD.test(entry), allow_underscores: true };
  return validator.isFQDN(domain, options) ? domain : undefined;
}

/** The domains in a list as people write one. `source` names the file in an error. */
export function parseDomainList(text: string, source: string): string[] {
  const domains: string[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const entries = line.replace(COMMENT, "").split(BETWEEN_ENTRIES).filter(Boolean);
    const isHeading =
      domains.length === 0 && !entries.some((entry) => /\D[.@]\S|^\*?\./.test(entry) || domainOf(entry));
    if (isHeading) continue;
    for (const entry of entries) {
      const domain = domainOf(entry);
      if (!domain) {
        throw new OperatorError(
          `${source}, line ${index + 1}: "${entry.slice(0, MAX_QUOTED_LENGTH)}" is not a domain. ` +
            "Write example.com, or *.edu for a top-level domain. Put # before a note, and remove other columns.",
        );
      }
      domains.push(domain);
    }
  }
  return domains;
}
