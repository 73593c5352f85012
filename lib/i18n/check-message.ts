import { type MessageFormatElement, parse, TYPE } from "@formatjs/icu-messageformat-parser";
import type { MessageKey } from "./language.ts";
import { builtInMessages } from "./messages.ts";

const flatten = (elements: MessageFormatElement[]): MessageFormatElement[] =>
  elements.flatMap((element) => [
    element,
    ...("options" in element ? Object.values(element.options).flatMap(({ value }) => flatten(value)) : []),
  ]);

/** Every element of an ICU message, those inside its branches too. Throws at bad syntax. */
export const elementsOf = (message: string) => flatten(parse(message, { ignoreTag: true }));

export const placeholdersOf = (message: string) =>
  elementsOf(message).filter((element) => element.type !== TYPE.literal && element.type !== TYPE.pound);

/** The branches that any English sentence has for a value, such as `link` and `code` for `method`. */
const branchesOf = (name: string) =>
  Object.values(builtInMessages("en"))
    .filter((message) => message.includes(`{${name},`))
    .flatMap(placeholdersOf)
    .flatMap((element) =>
      "options" in element && element.value === name ? Object.keys(element.options) : [],
    );

function faultOf(element: MessageFormatElement, english: string, tag: string): string | undefined {
  if (element.type === TYPE.pound) return undefined;
  if (element.type === TYPE.literal) {
    if (!/[{}]/.test(element.value)) return undefined;
    return "has a brace that would be shown: remove it, or write ’ for a ' that stands before it";
  }
  const known = placeholdersOf(english);
  const model = known.find(({ value }) => value === element.value);
  if (!model) {
    const names = [...new Set(known.map(({ value }) => `{${value}}`))].join(", ");
    return `cannot use {${element.value}}: ${names ? `it has only ${names}` : "it has no placeholders"}`;
  }
  if (element.type === TYPE.argument) return undefined;
  if (element.type !== model.type) return `must use {${element.value}} as the original does: ${english}`;
  if (!("options" in element)) return undefined;
  const branches: string[] =
    element.type === TYPE.plural
      ? new Intl.PluralRules(tag).resolvedOptions().pluralCategories
      : [...new Set(branchesOf(element.value))];
  const stray = Object.keys(element.options).find((name) => !branches.includes(name) && !/^=\d+$/.test(name));
  return stray && `has the branch "${stray}" for {${element.value}}: choose from ${branches.join(", ")}`;
}

/** Why `message` cannot stand for `key` in that language, and how to mend it. It may leave placeholders out. */
export function checkMessage(key: MessageKey, message: string, tag: string): string | undefined {
  const english = builtInMessages("en")[key];
  let elements: MessageFormatElement[];
  try {
    elements = elementsOf(message);
  } catch (error) {
    return `has a broken placeholder (${(error as Error).message}): write it as the original does: ${english}`;
  }
  return elements.map((element) => faultOf(element, english, tag)).find(Boolean);
}
