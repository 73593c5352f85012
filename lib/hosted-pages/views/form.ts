import { html } from "hono/html";
import type { AddressFault } from "../../base/address.ts";
import type { MessageKey } from "../../i18n/language.ts";
import { newFormKey } from "../form-key.ts";
import type { Page, Reader } from "../page.ts";
import { backButton, backLink, fieldError, hasAppUrl, hiddenFields, sayWithApp } from "./parts.ts";

type Fault = AddressFault | "domain_not_allowed";

const ADVICE: Record<Fault, MessageKey> = {
  empty: "address.empty",
  too_long: "address.tooLong",
  line_break: "address.space",
  display_name: "address.extra",
  mailto: "address.extra",
  several: "address.several",
  comment: "address.extra",
  quoted: "address.extra",
  ip_literal: "address.domain",
  space: "address.space",
  lookalike: "address.lookalike",
  no_at: "address.noAt",
  no_dot: "address.domain",
  malformed: "address.malformed",
  domain_not_allowed: "address.notAllowed",
};

// Stands for the suggestion while the sentence is cut around it.
const GAP = "\0";

type Entry = {
  typed?: string;
  fault?: Fault;
  suggestion?: string;
  /** Where the form posts to, if not to its page's own address. */
  action?: string;
};

/** The form's script shows it as the person types; without the script, the server does after the first submit. */
function hint({ language }: Reader, suggestion = "") {
  const [before, after] = language.say("form.didYouMean", { suggestion: GAP }).split(GAP);
  return html`<p class="small">${before}<button class="suggestion" form="meant" name="email" value="${suggestion}"
 dir="ltr">${suggestion}</button>${after}</p>`;
}

/** The field is no `type="email"`: Chrome would post straße.example as strasse.example, another mailbox. */
export function formPage(reader: Reader, { typed = "", fault, suggestion, action }: Entry = {}): Page {
  const { say } = reader.language;
  const key = newFormKey();
  const posts = html`method="post"${action && html` action="${action}"`}`;
  return {
    status: fault ? 422 : 200,
    icon: "mail",
    title: say("form.title"),
    script: "form",
    body: html`<p>${sayWithApp(reader, "form.intro")}</p>
<form ${posts} novalidate>
${hiddenFields({ key, hinted: suggestion ? typed : "" })}
<label for="email">${say("form.label")}</label>
<input id="email" name="email" type="text" inputmode="email" value="${typed}" dir="ltr" autocomplete="email" autocapitalize="none"
 autocorrect="off" spellcheck="false" required autofocus ${fault ? html`aria-invalid="true" aria-describedby="error hint"` : html`aria-describedby="hint"`}>
<div class="remarks">${fieldError(fault && say(ADVICE[fault]))}
<div id="hint" aria-live="polite">${suggestion && hint(reader, suggestion)}</div></div>
<button type="submit">${say("form.submit")}</button>
</form>
${suggestion && html`<form id="meant" ${posts} hidden>${hiddenFields({ key })}</form>`}
<template>${hint(reader)}</template>
${hasAppUrl(reader) && backLink(reader)}`,
  };
}

/** In place of the form, where only the host app can ask for a verification. */
export function startInAppPage(reader: Reader): Page {
  const body = html`<p>${sayWithApp(reader, "start.body")}</p>${hasAppUrl(reader) && backButton(reader)}`;
  return { status: 404, icon: "mail", title: sayWithApp(reader, "start.title"), body };
}

/** After "Wrong address?", for a verification that the host app began. */
export function returnToAppPage(reader: Reader): Page {
  const movesOnTo = hasAppUrl(reader) ? reader.site.app.POSTPROOF_APP_URL : undefined;
  return { ...startInAppPage(reader), status: 200, movesOnTo };
}
