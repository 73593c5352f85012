import { join, parse } from "node:path";
import editDistance from "damerau-levenshtein";
import JSON5 from "json5";
import { OperatorError } from "../base/operator-error.ts";
import { listSettingFolder, readSettingText } from "../config/setting-file.ts";
import { checkMessage } from "./check-message.ts";
import type { MessageKey, Messages } from "./language.ts";
import { builtInMessages } from "./messages.ts";
import { findTag, TAGS } from "./tags.ts";

/** An operator's own sentences, by language tag. */
export type Wording = Map<string, Partial<Messages>>;

// Several times the largest built-in language, even as UTF-16.
const MAX_KILOBYTES = 100;

function faultOf(key: string, message: unknown, tag: string): string | undefined {
  const keys = Object.keys(builtInMessages("en"));
  if (!keys.includes(key)) {
    const steps = (known: string) => editDistance(key.slice(0, 100).toLowerCase(), known.toLowerCase()).steps;
    return `is no sentence's key: did you mean "${keys.toSorted((a, b) => steps(a) - steps(b))[0]}"?`;
  }
  if (typeof message !== "string" || !message.trim()) {
    return "needs a sentence in quotes: give one, or remove the line to keep the original";
  }
  return checkMessage(key as MessageKey, message, tag);
}

/** JSON5 forgives the comma that is left when lines are cut from a copy of a built-in file. */
function parseObject(text: string, where: string): object {
  const advice = 'write it as { "mail.button": "Confirm", … }';
  let content: unknown;
  try {
    content = JSON5.parse(text);
  } catch (error) {
    throw new OperatorError(`${where}: ${(error as Error).message.replace("JSON5: ", "")}: ${advice}`);
  }
  if (content && typeof content === "object" && !Array.isArray(content)) return content;
  throw new OperatorError(`${where}: ${advice}`);
}

function readMessages(setting: string, path: string, tag: string): Partial<Messages> {
  const where = `${setting}: ${path}`;
  const messages = parseObject(readSettingText(setting, path, MAX_KILOBYTES), where);
  const faults = Object.entries(messages).flatMap(([key, message]) => {
    const fault = faultOf(key, message, tag);
    return fault ? `${where}: ${JSON.stringify(key)} ${fault}` : [];
  });
  if (faults.length > 0) throw new OperatorError(faults.join("\n"));
  return messages;
}

/** Reads a folder of files such as `en.json` and `de.json`. Throws an OperatorError at any slip. */
export function readWording(setting: string, folder: string): Wording {
  const paths = new Map<string, string>();
  for (const file of listSettingFolder(setting, folder)) {
    const path = join(folder, file);
    const { name, ext } = parse(file);
    const tag = ext.toLowerCase() === ".json" && !name.includes(".") && findTag(name);
    if (!tag) {
      throw new OperatorError(`${setting}: ${path}: name it TAG.json, after one of ${TAGS.join(", ")}`);
    }
    if (paths.has(tag)) {
      throw new OperatorError(`${setting}: ${paths.get(tag)} and ${path} are both for ${tag}: keep one`);
    }
    paths.set(tag, path);
  }
  return new Map([...paths].map(([tag, path]) => [tag, readMessages(setting, path, tag)]));
}
