import { domainToUnicode } from "node:url";
import { html } from "hono/html";
import { maskAddress } from "../../base/address.ts";
import type { MessageKey } from "../../i18n/language.ts";
import type { Reader } from "../page.ts";

/** A message that names the host app. */
export const sayWithApp = ({ site, language }: Reader, key: MessageKey) =>
  language.say(key, { app: language.embed(site.app.POSTPROOF_APP_NAME) });

/** With its domain as the person would type it. */
export const readableAddress = (email: string) => email.replace(/(?<=@).*/, domainToUnicode);

// About what one line holds at 320 px.
const SHORT_ADDRESS = 22;

/** A long address wraps before its `@`, and a domain that is itself too long before a dot. */
export function wholeAddress(email: string) {
  const address = readableAddress(email);
  if (address.length <= SHORT_ADDRESS) return html`<strong dir="ltr">${address}</strong>`;
  const halves = address.split(/(?=@)/).map((half) => half.split(/(?=\.)/).map(unbroken));
  // The title keeps it in one piece for a program that reads the markup.
  return html`<strong dir="ltr" title="${address}">${halves.map(unbroken)}</strong>`;
}

const unbroken = (content: unknown) => html`<span class="unbroken">${content}</span>`;

export const maskedAddress = (email: string) => wholeAddress(maskAddress(email));

/** What the host app says that the person agrees to. */
export const actionLine = ({ language }: Reader, action: string | null) =>
  action && html`<p>${language.say("common.action")}: <bdi><b>${action}</b></bdi></p>`;

export const hiddenFields = (fields: Record<string, string>) =>
  Object.entries(fields).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`);

/** It has no `action`: it posts to its page's own address, so that no markup holds a token. */
export const buttonForm = (label: string, fields: Record<string, string> = {}) =>
  html`<form method="post">${hiddenFields(fields)}<button type="submit">${label}</button></form>`;

/** The request form of the reader's app, in their language. */
export function formPath({ site, language }: Reader) {
  const query = new URLSearchParams(site.query);
  if (language.tag !== site.app.POSTPROOF_DEFAULT_LOCALE) query.set("locale", language.tag);
  return query.size > 0 ? `/?${query}` : "/";
}

export function appLink(reader: Reader, label: string, style?: "button") {
  const url = reader.site.app.POSTPROOF_APP_URL;
  return html`<a href="${url === "/" ? formPath(reader) : url}"${style && html` class="${style}"`}>${label}</a>`;
}

export const backLink = (reader: Reader) =>
  html`<p class="links">${appLink(reader, sayWithApp(reader, "common.back"))}</p>`;

export const backButton = (reader: Reader) => appLink(reader, sayWithApp(reader, "common.back"), "button");

/** Whether the host app has an address of its own to send people to. */
export const hasAppUrl = ({ site: { app } }: Reader) =>
  new URL(app.POSTPROOF_APP_URL, app.PUBLIC_URL).href !== `${app.PUBLIC_URL}/`;

export const fieldError = (message: string | undefined) =>
  message && html`<p id="error" class="error" role="alert">${message}</p>`;
