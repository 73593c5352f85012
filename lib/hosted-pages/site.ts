import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { memoize } from "../base/memoize.ts";
import { packagePath } from "../base/package-path.ts";
import { type App, appOf, appSettingOf } from "../config/apps.ts";
import { inkOn, LOGO_PATH, readableOn } from "../config/brand.ts";
import { readSettingFile } from "../config/setting-file.ts";
import type { Settings } from "../config/settings.ts";
import { createLanguageChooser } from "../i18n/languages.ts";

type Asset = { type: string; content: Buffer; cacheControl: string };

export type Site = ReturnType<typeof createSite>;

// Every link page and every opened mail fetches it.
const MAX_LOGO_KILOBYTES = 512;
// For each colour scheme, the background in page.css on which text is hardest to read.
const SURFACES = { light: "#f3f4f7", dark: "#1a1d24" };

function styleWith(accent: string, css: string): string {
  const colors = `:root{--accent:${accent};--on-accent:${inkOn(accent)};
    --link-on-light:${readableOn(SURFACES.light, accent)};--link-on-dark:${readableOn(SURFACES.dark, accent)}}`;
  return (colors + css).replace(/\s*\n\s*/g, " ");
}

type Published = { path: string; asset: Asset };

/** Under a path that changes with the content, so that browsers can keep it for good. */
const publish = (file: string, type: string, content: Buffer): Published => ({
  path: `/assets/${hash("sha256", content).slice(0, 12)}-${file}`,
  asset: { type, content, cacheControl: "public, max-age=31536000, immutable" },
});

/** What all apps' pages read from disk. */
function readShared(settings: Settings) {
  const text = (file: string) => readFileSync(packagePath("lib/hosted-pages/assets", file), "utf8");
  const script = (file: string) =>
    publish(file, "text/javascript; charset=utf-8", readFileSync(packagePath("dist/pages", file)));
  return {
    chooseLanguage: createLanguageChooser(settings.apps.values()),
    css: text("page.css"),
    icon: text("icon.svg"),
    form: script("form.js"),
    inbox: script("inbox.js"),
  };
}

/** `query` is added to the app's own paths, since its pages can be reached through another app's host. */
function createSite(app: App, query: string, shared: ReturnType<typeof readShared>, logo: Asset | undefined) {
  const accent = app.POSTPROOF_ACCENT_COLOR;
  const svg = shared.icon.replace("ACCENT", accent).replace("INK", inkOn(accent));
  const icon = publish("icon.svg", "image/svg+xml", Buffer.from(svg));
  const assets = new Map([icon, shared.form, shared.inbox].map(({ path, asset }) => [path, asset]));
  // Mail that is already sent points here, so this path never changes.
  if (logo) assets.set(LOGO_PATH, logo);
  const style = styleWith(accent, shared.css);

  return {
    app,
    query,
    chooseLanguage: (preference: string | null | undefined) => shared.chooseLanguage(app, preference),
    assets,
    style,
    styleHash: hash("sha256", style, "base64"),
    logoPath: logo && LOGO_PATH + query,
    iconPath: icon.path + query,
    scriptPaths: { form: shared.form.path, inbox: shared.inbox.path },
  };
}

export type Sites = (app: string) => Site;

/** Reads every file now, and builds an app's site at its first visit. Throws an OperatorError for a logo or wording that cannot be used. */
export function createSites(settings: Settings): Sites {
  const shared = readShared(settings);
  const logos = new Map<string | undefined, Asset>();
  for (const app of settings.apps.values()) {
    const file = app.POSTPROOF_LOGO_FILE;
    if (!file || logos.has(file.path)) continue;
    const content = readSettingFile(appSettingOf(app, "POSTPROOF_LOGO_FILE"), file.path, MAX_LOGO_KILOBYTES);
    logos.set(file.path, { type: file.type, content, cacheControl: "public, max-age=3600" });
  }
  return memoize((name) => {
    const app = appOf(settings, name);
    const query = settings.apps.size > 1 ? `?app=${name}` : "";
    return createSite(app, query, shared, logos.get(app.POSTPROOF_LOGO_FILE?.path));
  });
}
