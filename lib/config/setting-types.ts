import { z } from "zod";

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

export function urlWithProtocol(text: string, ...protocols: string[]): URL | undefined {
  const url = URL.parse(text);
  return url && protocols.includes(url.protocol) ? url : undefined;
}

export function parseOrigin(text: string): string | undefined {
  const url = urlWithProtocol(text, "http:", "https:");
  return url && url.href === `${url.origin}/` && !url.host.includes("*") ? url.origin : undefined;
}

export const webUrl = parsed(
  "an http or https URL",
  (text) => urlWithProtocol(text, "http:", "https:")?.href,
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
