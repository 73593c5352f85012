import { extname } from "node:path";
import { colord, extend } from "colord";
import a11y from "colord/plugins/a11y";
import names from "colord/plugins/names";
import { parseAddress } from "../base/address.ts";
import { parsed, urlWithProtocol } from "./setting-types.ts";

extend([a11y, names]);

export const LOGO_PATH = "/assets/logo";

const LOGO_TYPES: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
  ".svg": "image/svg+xml",
};

export const logoFile = parsed("the path of a PNG, JPEG, GIF, WebP or SVG file, not a URL", (path) => {
  const type = LOGO_TYPES[extname(path).toLowerCase()];
  return type && !/^https?:/i.test(path) ? { path, type } : undefined;
});

export const accentColor = parsed('a colour such as 4f46e5, "#4f46e5" or teal', (text) => {
  const color = colord(/^[\da-f]+$/i.test(text) ? `#${text}` : text);
  return color.isValid() ? color.alpha(1).toHex() : undefined;
});

/** Gives the target of a link. */
export const supportContact = parsed("an email address, or an http or https URL", (text) => {
  const page = urlWithProtocol(text, "http:", "https:");
  if (page) return page.href;
  const address = parseAddress(text.replace(/^mailto:/i, ""));
  return "fault" in address ? undefined : `mailto:${address.email.replace(/[%?#&]/g, encodeURIComponent)}`;
});

/** Black or white, whichever reads better on `background`; one of them always meets WCAG's 4.5 to 1. */
export function inkOn(background: string): string {
  const color = colord(background);
  return color.contrast("#ffffff") >= color.contrast("#000000") ? "#ffffff" : "#000000";
}

/** `color`, moved away from `background` just far enough to be read as text on it. */
export function readableOn(background: string, color: string): string {
  const step = colord(background).isDark() ? 0.02 : -0.02;
  let shade = colord(color);
  while (colord(shade.toHex()).contrast(background) < 4.6) shade = shade.lighten(step);
  return shade.toHex();
}
