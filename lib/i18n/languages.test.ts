import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { IntlMessageFormat } from "intl-messageformat";
import { describe, expect, test } from "vitest";
import { chooseLanguage, LANGUAGES_FOLDER, languages } from "./languages.ts";

const messagesOf = (tag) => JSON.parse(readFileSync(join(LANGUAGES_FOLDER, `${tag}.json`), "utf8"));

/** The names that a message uses, and the branches of each select. */
function placeholders(elements) {
  const names = elements.flatMap(({ type, value, options = {}, pluralType }) => [
    ...(type === 0 || !value ? [] : [value]),
    ...(pluralType ? [] : Object.keys(options)),
    ...Object.values(options).flatMap((option) => placeholders(option.value)),
  ]);
  return [...new Set(names)].sort();
}

const shapeOf = (tag) =>
  Object.fromEntries(
    Object.entries(messagesOf(tag)).map(([key, message]) => [
      key,
      message.trim() && placeholders(new IntlMessageFormat(message, tag).getAst()),
    ]),
  );

test.each(languages.map(({ tag }) => tag))("%s has every key of English, with the same values", (tag) => {
  expect(Intl.getCanonicalLocales(tag)).toEqual([tag]);
  expect(shapeOf(tag)).toEqual(shapeOf("en"));
});

describe("chooseLanguage", () => {
  test.each([
    ..."en es fr de pt-BR it nl pl tr ja zh-Hans ar".split(" ").map((tag) => [tag, tag]),
    ["de-AT", "de"],
    ["de_DE.UTF-8", "de"],
    [" FR ", "fr"],
    ["pt_BR", "pt-BR"],
    ["pt", "pt-BR"],
    ["ZH-cn", "zh-Hans"],
    ["es-419", "es"],
    ["zh-TW", "en"],
    ["sv-SE,sv;q=0.9,nl;q=0.7,de;q=0.8", "de"],
    ["de;q=0,it", "it"],
    ["tlh", "en"],
    ["*", "en"],
    ["../de", "en"],
    ["", "en"],
    [null, "en"],
  ])("%j finds %s", (preference, tag) => {
    expect(chooseLanguage(preference).tag).toBe(tag);
  });

  test("any text finds a language", () => {
    const text = fc.oneof(fc.string({ unit: "binary" }), fc.stringMatching(/^[a-z_,;=q*.\d-]{0,30}$/));
    fc.assert(
      fc.property(text, (preference) => languages.includes(chooseLanguage(preference))),
      { seed: 3 },
    );
  });
});

test.each([
  ["en", 1, "1 second"],
  ["en", 90, "90 seconds"],
  ["en", 1799, "29 minutes"],
  ["en", 5400, "90 minutes"],
  ["en", 86_400, "24 hours"],
  ["pl", 120, "2 minuty"],
  ["pl", 1800, "30 minut"],
  ["ar", 7200, "ساعتين"],
])("in %s, %d seconds read as %s", (tag, seconds, words) => {
  expect(chooseLanguage(tag).duration(seconds)).toBe(words);
});

test("only Arabic runs right to left", () => {
  expect(["ar", "ja", "en"].map((tag) => chooseLanguage(tag).direction)).toEqual(["rtl", "ltr", "ltr"]);
});
