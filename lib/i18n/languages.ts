import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { LRUCache } from "lru-cache";
import Negotiator from "negotiator";
import { packagePath } from "../base/package-path.ts";
import { createLanguage, type Language } from "./language.ts";

export const LANGUAGES_FOLDER = packagePath("lib/i18n/languages");

// Browsers send well under 200 characters. The cut bounds the work that a stranger can ask for.
const MAX_PREFERENCE_LENGTH = 256;

const load = (tag: string) =>
  createLanguage(tag, JSON.parse(readFileSync(join(LANGUAGES_FOLDER, `${tag}.json`), "utf8")));

const english = load("en");

export const languages: Language[] = readdirSync(LANGUAGES_FOLDER)
  .filter((file) => file.endsWith(".json"))
  .map((file) => basename(file, ".json"))
  .map((tag) => (tag === english.tag ? english : load(tag)));

/** The language for one tag in any spelling: `de-AT`, `pt_BR`, `ZH-cn`, `de_DE.UTF-8`. */
export function findLanguage(tag: string): Language | undefined {
  let wanted: Intl.Locale;
  try {
    wanted = new Intl.Locale(tag.replace(/[.@].*/, "").replaceAll("_", "-")).maximize();
  } catch {
    return undefined;
  }
  const readable = languages.filter(
    ({ locale }) => locale.language === wanted.language && locale.script === wanted.script,
  );
  return readable.find(({ locale }) => locale.region === wanted.region) ?? readable[0];
}

const chosen = new LRUCache<string, Language>({
  max: 1000,
  memoMethod: (preference) =>
    new Negotiator({ headers: { "accept-language": preference } })
      .languages()
      .map(findLanguage)
      .find(Boolean) ?? english,
});

/** The best language for a tag or a whole Accept-Language value; English where none fits. */
export function chooseLanguage(preference: string | null | undefined): Language {
  return preference ? chosen.memo(preference.slice(0, MAX_PREFERENCE_LENGTH)) : english;
}
