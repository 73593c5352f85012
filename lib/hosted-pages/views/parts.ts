import { domainToUnicode } from "node:url";
import { html } from "hono/html";
import { maskAddress } from "../../base/address.ts";
import type { MessageKey } from "../../i18n/language.ts";
import type { Reader } from "../page.ts";

/** A message that names the host app. */
export const sayWithApp = ({ site, language }: Reader, key: MessageKey) =>
  language.say(key, { app: language.embed(site.app.POSTPROOF_APP_NAME) });

export function maskedAddress(email: string) {
  const masked = maskAddress(email).replace(/(?<=@).*/, domainToUnicode);
  return html`<strong dir="ltr">${masked}</strong>`;
}

/** What the host app says that the person agrees to. */
export const actionLine = ({ language }: Reader, action: string | null) =>
  action && html`<p>${language.say("common.action")}: <bdi><b>${action}</b></bdi></p>`;

export const hiddenFields = (fields: Iterable<[string, string]>) =>
  Array.from(fields, ([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`);

/** No form has an `action`: each posts to its page's own address, so that no markup holds a token. */
export const buttonForm = (label: string, fields: Record<string, string> = {}) =>
  html`<form method="post">${hiddenFields(Object.entries(fields))}<button type="submit">${label}</button></form>`;

export function appLink({ site, language }: Reader, label: string, style?: "button") {
  const url = site.app.POSTPROOF_APP_URL;
  const query = new URLSearchParams(site.query);
  if (language.tag !== site.app.POSTPROOF_DEFAULT_LOCALE) query.set("locale", language.tag);
  const href = url === "/" && query.size > 0 ? `/?${query}` : url;
  return html`<a href="${href}"${style && html` class="${style}"`}>${label}</a>`;
}

export const backLink = (reader: Reader) =>
  html`<p class="links">${appLink(reader, sayWithApp(reader, "common.back"))}</p>`;

export const backButton = (reader: Reader) => appLink(reader, sayWithApp(reader, "common.back"), "button");

/** Whether the host app has an address of its own to send people to. */
export const hasAppUrl = ({ site: { app } }: Reader) =>
  new URL(app.POSTPROOF_APP_URL, app.PUBLIC_URL).href !== `${app.PUBLIC_URL}/`;

export const fieldError = (message: string | undefined) =>
  message && html`<p id="error" class="error" role="alert">${message}</p>`;
