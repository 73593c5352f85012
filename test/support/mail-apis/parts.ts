import assert from "node:assert";
import { simpleParser } from "mailparser";
import addressparser from "nodemailer/lib/addressparser";

export function jsonIn({ headers, bytes }, schema) {
  assert.match(headers["content-type"], /^application\/json/);
  return schema.parse(JSON.parse(bytes));
}

/** A header map, with lower-case names as mailparser gives them. */
export const headerMap = (pairs) => new Map(pairs.map(([name, value]) => [name.toLowerCase(), value]));

export function mailboxIn(text) {
  if (text === undefined) return undefined;
  const [only, ...more] = addressparser(text);
  assert(only?.address.includes("@") && more.length === 0, "not one mailbox");
  return only;
}

export async function partsOfMime(raw) {
  const { from, replyTo, subject, text, html, headers, messageId } = await simpleParser(raw, {
    skipHtmlToText: true,
    skipTextToHtml: true,
  });
  return { raw, from: from.value[0], replyTo: replyTo?.value[0], subject, text, html, headers, messageId };
}
