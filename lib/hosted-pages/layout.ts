import { html, raw } from "hono/html";
import type { Page, Reader } from "./page.ts";

const ICONS: Record<Page["icon"], string> = {
  mail: '<rect x="2.5" y="5" width="19" height="14" rx="2.5"/><path d="m3.5 7.5 8.5 6 8.5-6"/>',
  done: '<path d="m4.5 12.5 5 5 10-11"/>',
  clock: '<circle cx="12" cy="12" r="9.5"/><path d="M12 7v5.5l3.5 2"/>',
  alert: '<circle cx="12" cy="12" r="9.5"/><path d="M12 7.5v5.5m0 3.5v.01"/>',
};

/** A page's address holds a token or a request ID, which no cache, index or other site may learn. */
export const PRIVATE_HEADERS = {
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  "x-robots-tag": "noindex, nofollow",
};

function contentSecurityPolicy({ site }: Reader, { script }: Page): string {
  const scripts = script ? "script-src 'self'; connect-src 'self'; " : "";
  return `default-src 'none'; ${scripts}style-src 'sha256-${site.styleHash}'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`;
}

function documentOf({ site, language, reference }: Reader, page: Page) {
  const { POSTPROOF_APP_NAME: name, POSTPROOF_SUPPORT_CONTACT: support } = site.app;
  return html`<!doctype html>
<html lang="${language.tag}" dir="${language.direction}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>${page.title} · ${name}</title>
<link rel="icon" href="${site.iconPath}">
<style>${raw(site.style)}</style>
${page.script && html`<script type="module" src="${site.scriptPaths[page.script]}"></script>`}
${page.reloadAfterSeconds && html`<noscript><meta http-equiv="refresh" content="${page.reloadAfterSeconds}"></noscript>`}
</head>
<body>
<header>${site.logoPath ? html`<img src="${site.logoPath}" alt="${name}">` : html`<bdi>${name}</bdi>`}</header>
<main>
<svg class="icon ${page.icon}" viewBox="0 0 24 24" aria-hidden="true">${raw(ICONS[page.icon])}</svg>
<h1>${page.title}</h1>
${page.body}
</main>
<footer>
${support && html`<p><a href="${support}">${language.say("common.support")}</a></p>`}
<p>${language.say("common.reference")}: <code dir="ltr">${reference}</code></p>
</footer>
</body>
</html>`;
}

export function renderPage(reader: Reader, page: Page) {
  const headers: Record<string, string> = {
    ...PRIVATE_HEADERS,
    "content-type": "text/html; charset=utf-8",
    "content-language": reader.language.tag,
    "content-security-policy": contentSecurityPolicy(reader, page),
    "x-frame-options": "DENY",
  };
  if (page.movesOnTo) headers.refresh = `0; url=${page.movesOnTo}`;
  if (page.retryAfterSeconds) headers["retry-after"] = String(page.retryAfterSeconds);
  return { status: page.status ?? 200, headers, body: String(documentOf(reader, page)) };
}
