import { memoize } from "../base/memoize.ts";
import { type App, appSettingOf } from "../config/apps.ts";
import { createLanguage, type Language } from "./language.ts";
import { builtInMessages } from "./messages.ts";
import { preferredTag } from "./tags.ts";
import { readWording, type Wording } from "./wording.ts";

/** The app's best language for a tag or a whole Accept-Language value, in that app's own wording. */
export type ChooseLanguage = (app: App, preference: string | null | undefined) => Language;

const languagesWith = (wording?: Wording) =>
  memoize((tag: string) => createLanguage(tag, { ...builtInMessages(tag), ...wording?.get(tag) }));

export const builtInLanguage = languagesWith();

/** Checks every app's wording now, so that a slip stops start-up. Apps that name one folder, or none, share their languages. */
export function createLanguageChooser(apps: Iterable<App>): ChooseLanguage {
  const byFolder = new Map<string | undefined, typeof builtInLanguage>();
  for (const app of apps) {
    const folder = app.POSTPROOF_WORDING;
    if (!folder || byFolder.has(folder)) continue;
    byFolder.set(folder, languagesWith(readWording(appSettingOf(app, "POSTPROOF_WORDING"), folder)));
  }
  return (app, preference) => {
    const languageOf = byFolder.get(app.POSTPROOF_WORDING) ?? builtInLanguage;
    return languageOf((preference && preferredTag(preference)) || app.POSTPROOF_DEFAULT_LOCALE);
  };
}
