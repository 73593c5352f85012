import addressparser from "nodemailer/lib/addressparser";
import { parseAddress } from "../base/address.ts";
import { parsed } from "./setting-types.ts";

/** A name needs no quotes here. In a header, its parentheses would be a comment and its colon would begin a group. */
function parseMailbox(text: string) {
  const [, name = "", angled = ""] = /^([^<>]*?)\s*(<[^<>]*>)$/.exec(text) ?? [];
  const isUnquoted = name !== "" && !/^".*"$|^'.*'$|@.*[,;]|\p{Cc}/u.test(name);
  const [only, ...more] = addressparser(isUnquoted ? angled : text, { flatten: true });
  const address = parseAddress(only?.address ?? "");
  if (!only || more.length > 0 || "fault" in address) return undefined;
  return { name: isUnquoted ? name : only.name, address: address.email, domain: address.domain };
}

export const mailbox = parsed("one address, such as Acme <verify@acme.example>", parseMailbox);
