import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { match } from "@formatjs/intl-localematcher";
import { LRUCache } from "lru-cache";
import Negotiator from "negotiator";
import { packagePath } from "../base/package-path.ts";

export const LANGUAGES_FOLDER = packagePath("lib/i18n/languages");

/** Of every language that Postproof has. */
export const TAGS = readdirSync(LANGUAGES_FOLDER)
  .filter((file) => file.endsWith(".json"))
  .map((file) => basename(file, ".json"));

// Browsers send well under 200 characters. The cut bounds the work that a stranger can ask for.
const MAX_PREFERENCE_LENGTH = 256;
const NO_MATCH = "und";

/** The nearest locale that Node knows. The matcher keeps every tag that it sees, so a stranger's must not reach it. */
function knownLocale(text: string): Intl.Locale | undefined {
  try {
    const spelling = text.trim().replace(/[.@].*/, "");
    const [known] = Intl.NumberFormat.supportedLocalesOf(spelling.replaceAll("_", "-"));
    return known ? new Intl.Locale(new Intl.NumberFormat(known).resolvedOptions().locale) : undefined;
  } catch {
    return undefined;
  }
}

/** Our tag for a language in any spelling, by CLDR's distances: `de-AT`, `pt_AO`, `ZH-hk`, `iw`, `no_NO.UTF-8`. */
export function findTag(text: string): string | undefined {
  if (TAGS.includes(text)) return text;
  const wanted = knownLocale(text);
  if (!wanted) return undefined;
  // Among all of them, the region can outweigh the language: Croatian in Bosnia would get Bosnian.
  const variants = TAGS.filter((tag) => tag.split("-")[0] === wanted.language);
  const found = match([wanted.baseName], variants.length > 0 ? variants : TAGS, NO_MATCH);
  if (found === NO_MATCH) return undefined;
  // CLDR also guesses second languages, such as English for Tamil. Those match one way only, and must
  // not come before the person's own second choice, or the app's default.
  const { language } = new Intl.Locale(found);
  return match([language], [wanted.language], NO_MATCH) === NO_MATCH ? undefined : found;
}

const preferred = new LRUCache<string, { tag: string | undefined }>({
  max: 1000,
  memoMethod(preference) {
    const wishes = new Negotiator({ headers: { "accept-language": preference } }).languages();
    return { tag: wishes.values().map(findTag).find(Boolean) };
  },
});

/** The first that we have of the languages in an Accept-Language value, which may be a single tag. */
export const preferredTag = (preference: string): string | undefined =>
  preferred.memo(preference.slice(0, MAX_PREFERENCE_LENGTH)).tag;
