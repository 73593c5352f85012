import { urlToHttpOptions } from "node:url";
import { z } from "zod";
import { isLoopback } from "../base/loopback.ts";

/** A setting that `parse` reads. The message never quotes the value, which may be a secret. */
export function parsed<T>(expected: string, parse: (text: string) => T | undefined) {
  return z.string({ error: `is missing: give ${expected}` }).transform((text, context) => {
    const value = parse(text);
    if (value !== undefined) return value;
    context.addIssue({ code: "custom", message: `is wrong: give ${expected}` });
    return z.NEVER;
  });
}

export const splitList = (text: string) =>
  text
    .split(",")
    .map((part) => part.trim())
    .filter(Boolean);

/** A list lets a secret be rotated. */
export const listOf = <Item>(expected: string, parse: (item: string) => Item | false | undefined) =>
  parsed(`${expected}, or a comma list of them`, (text) => {
    const items = splitList(text).map(parse);
    return items.length > 0 && items.every(Boolean) ? (items as Item[]) : undefined;
  }).optional();

export function urlWithProtocol(text: string, ...protocols: string[]): URL | undefined {
  const url = URL.parse(text);
  return url && protocols.includes(url.protocol) ? url : undefined;
}

export function parseOrigin(text: string): string | undefined {
  const url = urlWithProtocol(text, "http:", "https:");
  return url && url.href === `${url.origin}/` && !url.host.includes("*") ? url.origin : undefined;
}

export const webUrl = parsed(
  "one http or https URL",
  // The URL parser would take a second one for part of the first one's path.
  (text) =>
    /[\s,;|]["']?https?:\/\//i.test(text) ? undefined : urlWithProtocol(text, "http:", "https:")?.href,
);

function hasReadablePassword(url: string): boolean {
  try {
    return Boolean(urlToHttpOptions(new URL(url)));
  } catch {
    return false;
  }
}

/** A URL that we call. */
export const endpointUrl = webUrl.refine(hasReadablePassword, "is wrong: write a % in its password as %25");

/** A URL to which secrets travel. */
export const secureUrl = endpointUrl.refine(
  (url) => url.startsWith("https:") || isLoopback(new URL(url).hostname),
  "is wrong: give an https URL; plain http is for loopback only",
);

export const dnsName = (expected: string) =>
  parsed(expected, (text) => (z.hostname().safeParse(text).success ? text.toLowerCase() : undefined));

export const flag = parsed("true or false", (text) => z.stringbool().safeParse(text).data);

export const wholeNumber = (min: number, max: number) =>
  parsed(`a whole number from ${min} to ${max}`, (text) =>
    /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max ? Number(text) : undefined,
  );

export const oneOf = <const Choice extends string>(...choices: Choice[]) =>
  parsed(`one of ${choices.join(", ")}`, (text) => choices.find((choice) => choice === text.toLowerCase()));
