import { html } from "hono/html";
import type { Status } from "../../verifications/status.ts";
import { newFormKey } from "../form-key.ts";
import type { Page, Reader } from "../page.ts";
import {
  actionLine,
  appLink,
  backButton,
  fieldError,
  hiddenFields,
  maskedAddress,
  sayWithApp,
} from "./parts.ts";

/** What the person has just done. */
export type Remark = "resent" | "wrong_code" | "not_a_code" | "codes_spent" | "resends_spent";

// Time for the mail to arrive, so that impatience does not use up the resends. Only the script holds to it.
const PAUSE_AFTER_RESEND_SECONDS = 15;

/** Both pages watch their verification, and either may end in its success. */
function waitingPage(found: Status, remark: Remark | undefined, content: Page): Page {
  return { ...headOf(found, remark), script: "inbox", ...content };
}

function headOf({ codeAfterSeconds, resendAfterSeconds }: Status, remark?: Remark) {
  if (remark === "codes_spent") return { status: 429, retryAfterSeconds: codeAfterSeconds };
  if (remark === "resends_spent") return { status: 429, retryAfterSeconds: resendAfterSeconds };
  return { status: remark === "wrong_code" || remark === "not_a_code" ? 400 : 200 };
}

function codeForm({ language }: Reader, { method, codeAfterSeconds }: Status, remark?: Remark) {
  const { say, after } = language;
  const isWrong = remark === "wrong_code" || remark === "not_a_code";
  const error =
    codeAfterSeconds > 0
      ? say("inbox.codesSpent", { method, when: after(codeAfterSeconds) })
      : isWrong
        ? say(remark === "wrong_code" ? "inbox.wrongCode" : "inbox.codeShape")
        : undefined;
  // No `maxlength` or `pattern`: a pasted code may hold spaces, or another script's digits.
  return html`<form method="post" novalidate>
<label for="code">${say("inbox.codeLabel")}</label>
<input id="code" name="code" class="code" type="text" inputmode="numeric" autocomplete="one-time-code" dir="ltr"
 spellcheck="false" required autofocus aria-describedby="${error ? "error" : "sent"}"${isWrong && html` aria-invalid="true"`}>
${fieldError(error)}
<button type="submit">${say("inbox.submit")}</button>
</form>`;
}

/** The button stays enabled in the markup, since without the script nothing would enable it again. */
function resendForm({ language }: Reader, found: Status, remark?: Remark) {
  const { say, after } = language;
  const isPending = found.status === "pending";
  const wait = Math.max(found.resendAfterSeconds, remark === "resent" ? PAUSE_AFTER_RESEND_SECONDS : 0);
  const waitNote =
    found.resendAfterSeconds > 0 &&
    html`<p id="wait" class="small" role="status">${say("inbox.resendWait", { when: after(wait) })}</p>`;
  return html`<form id="resend" method="post" class="${isPending && "apart"}" data-wait="${wait}"
 data-request-id="${found.requestId}" data-status="${found.status}">
${hiddenFields(Object.entries({ intent: "resend", key: newFormKey() }))}
${isPending && html`<p class="small">${say("inbox.nothingYet")}</p>`}
<button type="submit" class="${isPending && "quiet"}">${say(isPending ? "inbox.resend" : "expired.submit")} <span
 id="countdown" role="timer" dir="ltr"></span></button>
${waitNote}
</form>`;
}

const waysOut = (reader: Reader) =>
  html`<p class="links">${appLink(reader, reader.language.say("inbox.wrongAddress"))}
${appLink(reader, sayWithApp(reader, "common.back"))}</p>`;

export function inboxPage(reader: Reader, found: Status, remark?: Remark): Page {
  const { say } = reader.language;
  const { method } = found;
  return waitingPage(found, remark, {
    icon: "mail",
    title: say("inbox.title"),
    body: html`<p id="sent">${say("inbox.sentTo")} ${maskedAddress(found.email)} ${say("inbox.instruction", { method })}</p>${actionLine(reader, found.action)}
${remark === "resent" && html`<p class="notice" role="status">${say("inbox.resent")}</p>`}
${method !== "link" && codeForm(reader, found, remark)}
${(method !== "code" || found.codeAfterSeconds > 0) && html`<noscript><p class="links"><a href="">${say("inbox.checkStatus")}</a></p></noscript>`}
${resendForm(reader, found, remark)}
${waysOut(reader)}`,
  });
}

export function expiredPage(reader: Reader, found: Status, remark?: Remark): Page {
  const { say } = reader.language;
  return waitingPage(found, remark, {
    icon: "clock",
    title: say("expired.title"),
    body: html`<p>${say("expired.body")} ${maskedAddress(found.email)}</p>
${resendForm(reader, found)}${waysOut(reader)}`,
  });
}

export function closedPage(reader: Reader): Page {
  const { say } = reader.language;
  const body = html`<p>${say("closed.body")}</p>${backButton(reader)}`;
  return { status: 410, icon: "clock", title: say("closed.title"), body };
}
