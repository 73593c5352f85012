import { readFileSync } from "node:fs";
import { join } from "node:path";
import { memoize } from "../base/memoize.ts";
import type { Messages } from "./language.ts";
import { LANGUAGES_FOLDER } from "./tags.ts";

/** Reads a language's file when it is first needed. */
export const builtInMessages = memoize(
  (tag: string): Messages => JSON.parse(readFileSync(join(LANGUAGES_FOLDER, `${tag}.json`), "utf8")),
);
