import { html } from "hono/html";
import { withRequestId } from "../../http/redirect-url.ts";
import { WORDS_OF_PURPOSE } from "../../i18n/purposes.ts";
import type { Located } from "../../verifications/locate.ts";
import type { Standing } from "../../verifications/status.ts";
import type { Page, Reader } from "../page.ts";
import { closedPage } from "./inbox.ts";
import {
  actionLine,
  appLink,
  backButton,
  backLink,
  buttonForm,
  hasAppUrl,
  maskedAddress,
  sayWithApp,
} from "./parts.ts";

export function confirmPage(reader: Reader, { email, purpose, action }: Located): Page {
  const words = WORDS_OF_PURPOSE[purpose];
  const { say } = reader.language;
  return {
    icon: "mail",
    title: say(words.linkTitle),
    body: html`<p>${sayWithApp(reader, words.linkBody)} ${maskedAddress(email)}</p>${actionLine(reader, action)}
${buttonForm(say(words.linkSubmit), { intent: "confirm" })}
<p class="small">${say("link.notYou")}</p>`,
  };
}

export function verifiedPage(
  reader: Reader,
  { redirectUrl, requestId, purpose, current }: Standing,
  when: "now" | "before",
): Page {
  const { say } = reader.language;
  const words = WORDS_OF_PURPOSE[purpose];
  const label = sayWithApp(reader, "verified.continue");
  const target = redirectUrl ? withRequestId(redirectUrl, requestId) : undefined;
  const movesOnTo = when === "now" ? target : undefined;
  // The address is no longer the user's. Someone on their way to the host app goes on, and hears it there.
  if (!current && purpose !== "reverify") return { ...closedPage(reader), movesOnTo };
  const onward = target
    ? html`<a class="button" href="${target}">${label}</a>`
    : hasAppUrl(reader) && appLink(reader, label, "button");
  return {
    icon: "done",
    movesOnTo,
    title: say(when === "now" ? words.doneTitle : "verified.alreadyTitle"),
    body: html`<p>${say(words.doneBody)}</p>${onward}`,
  };
}

/** This verification proved nothing, so the page does not lead to its `redirect_url`. */
export function provenByAnotherPage(reader: Reader): Page {
  const { say } = reader.language;
  const onward = hasAppUrl(reader) && appLink(reader, sayWithApp(reader, "verified.continue"), "button");
  return {
    icon: "done",
    title: say("confirmed.title"),
    body: html`<p>${say("confirmed.body")}</p>${onward}`,
  };
}

/**
 * The same for every dead link, real or not, apart from the visit's own reference.
 * The reference is also the form's idempotency key, so that a double click sends one mail.
 */
export function deadLinkPage(reader: Reader): Page {
  const { say } = reader.language;
  return {
    status: 400,
    icon: "clock",
    title: say("failed.title"),
    body: html`<p>${say("failed.body")}</p>
${buttonForm(say("failed.submit"), { intent: "resend", key: reader.reference })}${backLink(reader)}`,
  };
}

/** After a failed "send a new link". It looks the same whether or not the link was real. */
export function notRenewedPage(reader: Reader): Page {
  const { say } = reader.language;
  const body = html`<p>${say("notRenewed.body")}</p>${backButton(reader)}`;
  return { status: 410, icon: "clock", title: say("notRenewed.title"), body };
}
