import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { packagePath } from "../base/package-path.ts";
import { inkOn, LOGO_PATH, readableOn } from "../config/brand.ts";
import { readSettingFile } from "../config/setting-file.ts";
import type { Settings } from "../config/settings.ts";
import { chooseLanguage } from "../i18n/languages.ts";

export type Asset = { type: string; content: Buffer; cacheControl: string };

export type Site = ReturnType<typeof createSite>;

// Every link page and every opened mail fetches it.
const MAX_LOGO_KILOBYTES = 512;
// Of each scheme's surfaces in page.css, the one that text has the least contrast with.
const SURFACES = { light: "#f3f4f7", dark: "#1a1d24" };

function styleWith(accent: string): string {
  const colors = `:root{--accent:${accent};--on-accent:${inkOn(accent)};
    --link-on-light:${readableOn(SURFACES.light, accent)};--link-on-dark:${readableOn(SURFACES.dark, accent)}}`;
  return (colors + readFileSync(packagePath("lib/hosted-pages/assets/page.css"), "utf8")).replace(
    /\s*\n\s*/g,
    " ",
  );
}

/** All that the pages read from disk, read once. Throws an OperatorError for a logo that cannot be used. */
export function createSite(settings: Settings) {
  const assets = new Map<string, Asset>();

  /** Under a path that changes with the content, so that browsers can keep it for good. */
  function publish(file: string, type: string, content: Buffer): string {
    const path = `/assets/${hash("sha256", content).slice(0, 12)}-${file}`;
    const cacheControl = "public, max-age=31536000, immutable";
    assets.set(path, { type, content, cacheControl });
    return path;
  }
  const script = (file: string) =>
    publish(file, "text/javascript; charset=utf-8", readFileSync(packagePath("dist/pages", file)));

  const logo = settings.POSTPROOF_LOGO_FILE;
  if (logo) {
    const content = readSettingFile("POSTPROOF_LOGO_FILE", logo.path, MAX_LOGO_KILOBYTES);
    // Mail that is already sent points here, so this path never changes.
    assets.set(LOGO_PATH, { type: logo.type, content, cacheControl: "public, max-age=3600" });
  }
  const accent = settings.POSTPROOF_ACCENT_COLOR;
  const icon = readFileSync(packagePath("lib/hosted-pages/assets/icon.svg"), "utf8")
    .replace("ACCENT", accent)
    .replace("INK", inkOn(accent));
  const style = styleWith(accent);

  return {
    settings,
    chooseLanguage,
    assets,
    style,
    styleHash: hash("sha256", style, "base64"),
    logoPath: logo && LOGO_PATH,
    iconPath: publish("icon.svg", "image/svg+xml", Buffer.from(icon)),
    scriptPaths: { form: script("form.js"), inbox: script("inbox.js") },
  };
}
