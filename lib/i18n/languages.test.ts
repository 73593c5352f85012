import { readFileSync } from "node:fs";
import { TYPE } from "@formatjs/icu-messageformat-parser";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BLOG } from "../../test/support/apps.ts";
import { offlineSettings } from "../../test/support/offline-settings.ts";
import { checkMessage, placeholdersOf } from "./check-message.ts";
import { builtInLanguage, createLanguageChooser } from "./languages.ts";
import { builtInMessages } from "./messages.ts";
import { findTag, TAGS } from "./tags.ts";

/** For each key, the names that its message uses and the branches of each select. */
const shapeOf = (tag) =>
  Object.entries(builtInMessages(tag)).map(([key, message]) => [
    key,
    message.trim() &&
      new Set(
        placeholdersOf(message).flatMap(({ type, value, options }) =>
          type === TYPE.select ? [value, ...Object.keys(options)] : value,
        ),
      ),
  ]);

describe.each(TAGS)("%s", (tag) => {
  const messages = Object.entries(builtInMessages(tag));

  test("has every key of English, with the same values", () => {
    expect(Intl.getCanonicalLocales(tag)).toEqual([tag]);
    expect(Object.fromEntries(shapeOf(tag))).toEqual(Object.fromEntries(shapeOf("en")));
    expect(messages.flatMap(([key, message]) => checkMessage(key, message, tag) ?? [])).toEqual([]);
  });

  test("has CLDR's plural form for every count up to 1,000, and no form that CLDR lacks", () => {
    const rules = new Intl.PluralRules(tag);
    const needed = new Set(Array.from({ length: 1000 }, (_, index) => rules.select(index + 1)));
    const plurals = messages
      .flatMap(([, message]) => placeholdersOf(message))
      .filter(({ type }) => type === TYPE.plural);
    expect(plurals).not.toEqual([]);
    for (const { options } of plurals) {
      const forms = Object.keys(options);
      expect(forms).toEqual(expect.arrayContaining([...needed]));
      expect(rules.resolvedOptions().pluralCategories).toEqual(expect.arrayContaining(forms));
    }
  });
});

function tagFor(preference, given = {}, app = "default") {
  const { apps } = offlineSettings(given);
  return createLanguageChooser(apps.values())(apps.get(app), preference).tag;
}

describe("choosing a language", () => {
  test.each([
    ...TAGS.map((tag) => [tag.toUpperCase(), tag]),
    ["de-AT", "de"],
    ["de_DE.UTF-8", "de"],
    [" FR ", "fr"],
    ["pt_BR", "pt-BR"],
    ["pt", "pt-BR"],
    ["ZH-cn", "zh-Hans"],
    ["zh", "zh-Hans"],
    ["zh-SG", "zh-Hans"],
    ["zh-Hans-HK", "zh-Hans"],
    ["zh-TW", "zh-Hant"],
    ["zh-HK", "zh-Hant"],
    ["zh_MO", "zh-Hant"],
    ["pt-AO", "pt-PT"],
    ["no", "nb"],
    ["no_NO.UTF-8", "nb"],
    ["nb-NO", "nb"],
    ["nn", "nb"],
    ["iw-IL", "he"],
    ["in", "id"],
    ["mo", "ro"],
    ["fa-AF", "fa"],
    ["sr-RS", "sr"],
    ["sr-Cyrl-ME", "sr"],
    ["sr-Latn-RS", "sr-Latn"],
    ["sr-ME", "sr-Latn"],
    ["hr-BA", "hr"],
    ["es-419", "es"],
    ["be,uk;q=0.5", "uk"],
    ["cy-GB,cy;q=0.9,nl;q=0.7,de;q=0.8", "de"],
    ["ta,de;q=0.5", "de"],
    ["de;q=0,it", "it"],
    ["tlh", "en"],
    ["*", "en"],
    ["../de", "en"],
    ["", "en"],
    [null, "en"],
  ])("%j finds %s", (preference, tag) => {
    expect(tagFor(preference)).toBe(tag);
  });

  test("no region turns a language into another", () => {
    const languageOf = (tag) => tag?.split("-")[0];
    for (const language of new Set(TAGS.map(languageOf))) {
      const found = [
        "BA",
        "BE",
        "CH",
        "DK",
        "FI",
        "HR",
        "ID",
        "IN",
        "MD",
        "MY",
        "NO",
        "RS",
        "SG",
        "UA",
        "US",
      ].map((region) => findTag(`${language}-${region}`));
      expect(new Set(found.map(languageOf))).toEqual(new Set([language]));
    }
  });

  test("any text finds a language", () => {
    const text = fc.oneof(fc.string({ unit: "binary" }), fc.stringMatching(/^[a-z_,;=q*.\d-]{0,30}$/));
    fc.assert(
      fc.property(text, (preference) => TAGS.includes(tagFor(preference))),
      { seed: 3 },
    );
  });

  test("the default stands in where none of the person's is known, and apps inherit it", () => {
    const french = { ...BLOG, POSTPROOF_DEFAULT_LOCALE: "fr_CA" };
    expect([null, "*", "sw", "en-GB"].map((wish) => tagFor(wish, french))).toEqual(["fr", "fr", "fr", "en"]);
    expect(tagFor(null, french, "blog")).toBe("fr");
    expect(tagFor(null, { ...french, BLOG__POSTPROOF_DEFAULT_LOCALE: "ja" }, "blog")).toBe("ja");
    expect(() => tagFor(null, { POSTPROOF_DEFAULT_LOCALE: "French" })).toThrow(
      /POSTPROOF_DEFAULT_LOCALE is wrong: give one of .* fr,/,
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
  ["he", 7200, "שעתיים"],
  ["ru", 1260, "21 минуту"],
  ["ru", 660, "11 минут"],
  ["ro", 600, "10 minute"],
  ["ro", 1800, "30 de minute"],
  ["fa", 1800, "۳۰ دقیقه"],
])("in %s, %d seconds read as %s", (tag, seconds, words) => {
  expect(builtInLanguage(tag).duration(seconds)).toBe(words);
});

test("four languages run right to left, and keep a name in its own direction", () => {
  const rightToLeft = TAGS.filter((tag) => builtInLanguage(tag).direction === "rtl");
  expect(rightToLeft).toEqual(["ar", "fa", "he", "ur"]);
  expect(["he", "ja"].map((tag) => builtInLanguage(tag).embed("Acme!"))).toEqual([
    "\u2068Acme!\u2069",
    "Acme!",
  ]);
});

test("there are 50 languages, and the manual lists each", () => {
  expect(new Set(TAGS.map((tag) => new Intl.Locale(tag).language)).size).toBe(50);
  const manual = readFileSync("docs/pages-and-mail.md", "utf8");
  expect(TAGS.filter((tag) => !manual.includes(`\`${tag}\``))).toEqual([]);
});
