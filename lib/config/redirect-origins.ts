import distance from "damerau-levenshtein";
import { getDomain } from "tldts";
import { parsed, parseOrigin, splitList } from "./setting-types.ts";

// Schemes that belong to the browser or the system: they run code, read files, or open any URL that they are given.
const NO_APPS_SCHEME =
  /^(about|android-app|blob|content|data|file|filesystem|ftps?|intent|jar|javascript|livescript|mailto|mhtml|res|resource|smb|sms|tel|vbscript|view-source|wss?|(chrome|googlechrome|firefox|microsoft-edge|moz|ms|opera|safari|x-safari)(-.*)?):$/;

const isWeb = (url: URL) => url.protocol === "http:" || url.protocol === "https:";

/** `https://*.preview.acme.example`. Under a public suffix, such as vercel.app, anybody could have a name that fits. */
function parseWildcard(text: string): string | undefined {
  const origin = /^https?:\/\/\*\./i.test(text) ? parseOrigin(text.replace("*", "x")) : undefined;
  if (!origin) return undefined;
  const { hostname } = new URL(origin);
  const owned = getDomain(hostname, { allowPrivateDomains: true });
  return owned && hostname.endsWith(`.${owned}`) ? origin.replace("://x.", "://*.") : undefined;
}

/** `acmeapp://verified`, or `acmeapp://` for all of the app. */
function parseNative(text: string): string | undefined {
  const [, scheme, host] = /^([a-z][a-z\d+.-]+:)\/\/([\w.-]*)\/?$/.exec(text.toLowerCase()) ?? [];
  // htps:// is a slip, and no app.
  if (!scheme || ["http:", "https:"].some((web) => distance(scheme, web).steps <= 1)) return undefined;
  return NO_APPS_SCHEME.test(scheme) ? undefined : `${scheme}//${host}`;
}

export const redirectOrigins = parsed(
  "a comma list of origins, such as https://app.acme.example, acmeapp://verified or https://*.preview.acme.example. A * is one whole label under a domain of your own, and not under a shared one such as vercel.app",
  (text) => {
    const origins = splitList(text).map((one) => parseOrigin(one) ?? parseWildcard(one) ?? parseNative(one));
    return origins.every((origin) => origin !== undefined) ? origins : undefined;
  },
).default([]);

/** Whether POSTPROOF_REDIRECT_ORIGINS covers this URL. */
export function coversUrl(origins: string[], url: URL): boolean {
  const spellings = isWeb(url)
    ? [url.origin, url.origin.replace(/:\/\/[\w-]+\./, "://*.")]
    : [`${url.protocol}//${url.host.toLowerCase()}`, `${url.protocol}//`];
  return !url.host.includes("*") && spellings.some((spelling) => origins.includes(spelling));
}

/** The same for the `Origin` header of a request. */
export function coversOrigin(origins: string[], header: string): boolean {
  const url = URL.parse(header);
  return url !== null && coversUrl(origins, url);
}

/** The first that a link can lead to from any device. */
export const firstWebOrigin = (origins: string[]) => origins.find(parseOrigin);
