import type { z } from "zod";
import { type Given, readText } from "./given.ts";

/** The name of a route or an app. It has no double underscore, so that a prefix is read in one way only. */
export const NAME = /^(?=.{1,32}$)[a-z][a-z0-9]*(_[a-z0-9]+)*$/;
export const NAME_RULE = "a letter and then up to 31 letters, digits and single underscores (no hyphens)";

/** The route and the app `default` read the plain names. */
export const prefixOf = (name: string) => (name === "default" ? "" : `${name.toUpperCase()}__`);

/** Reads the settings that `shape` names from behind a prefix, which its faults name too. `own` is as typed. */
export function readBehind<Shape extends Record<string, z.ZodType>>(
  prefix: string,
  shape: Shape,
  given: Given,
) {
  const own: Record<string, string | undefined> = {};
  const values: Record<string, unknown> = {};
  const faults: string[] = [];
  for (const [setting, schema] of Object.entries(shape)) {
    const { variable, text, fault } = readText(prefix + setting, given);
    const { data, error } = schema.safeParse(text);
    own[setting] = text;
    values[setting] = data;
    if (fault) faults.push(fault);
    else for (const { message } of error?.issues ?? []) faults.push(`${variable} ${message}`);
  }
  const data = faults.length === 0 ? (values as z.output<z.ZodObject<Shape>>) : undefined;
  return { own, values, data, faults };
}
