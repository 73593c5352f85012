import { html } from "hono/html";
import type { MailState } from "../../contract/states.ts";
import type { MessageKey } from "../../i18n/language.ts";
import { isAddressTyped } from "../../verifications/purposes.ts";
import type { Status } from "../../verifications/status.ts";
import { newFormKey } from "../form-key.ts";
import type { Page, Reader } from "../page.ts";
import {
  actionLine,
  appLink,
  backButton,
  buttonForm,
  fieldError,
  hiddenFields,
  maskedAddress,
  readableAddress,
  sayWithApp,
  wholeAddress,
} from "./parts.ts";

/** What the person has just done. */
export type Remark = "resent" | "wrong_code" | "not_a_code" | "codes_spent" | "resends_spent";

// Time for the mail to arrive, so that impatience does not use up the resends. Only the script holds to it.
const PAUSE_AFTER_RESEND_SECONDS = 15;

type Heading = Pick<Page, "icon"> & { title: MessageKey; lead: MessageKey };

const HEADINGS: Record<MailState, Heading> = {
  sending: { icon: "mail", title: "inbox.title", lead: "inbox.sending" },
  delayed: { icon: "mail", title: "inbox.delayedTitle", lead: "inbox.delayed" },
  sent: { icon: "mail", title: "inbox.title", lead: "inbox.sentTo" },
  undeliverable: { icon: "alert", title: "inbox.undeliverableTitle", lead: "inbox.undeliverable" },
};

/** A reload empties the code field, and a delayed mail can arrive at any moment. `sending` lasts only seconds. */
function reloadAfterSeconds({ mail, method }: Status) {
  if (mail === "sending") return 3;
  return mail === "delayed" && method === "link" ? 15 : undefined;
}

/** Both pages watch their verification, and either may end in its success. */
function waitingPage(found: Status, remark: Remark | undefined, content: Page): Page {
  return { ...httpStatusOf(found, remark), script: "inbox", ...content };
}

function httpStatusOf({ codeAfterSeconds, resendAfterSeconds }: Status, remark?: Remark) {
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

/** Without JavaScript, how the person learns that a link was used or a delay is over. */
function reloadLink({ language }: Reader, { method, mail, codeAfterSeconds }: Status) {
  const mayUseLink = method !== "code" || codeAfterSeconds > 0;
  if (!mayUseLink && mail !== "delayed") return undefined;
  const label = language.say(mayUseLink ? "inbox.checkStatus" : "common.tryAgain");
  return html`<noscript><p class="links"><a href="">${label}</a></p></noscript>`;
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
 data-request-id="${found.requestId}" data-status="${found.status}" data-mail="${found.mail}">
${hiddenFields({ intent: "resend", key: newFormKey() })}
<p id="spam" class="small">${isPending && found.mail === "sent" && say("inbox.nothingYet")}</p>
<button type="submit" class="${isPending && "quiet"}">${say(isPending ? "inbox.resend" : "expired.submit")} <span
 id="countdown" role="timer" dir="ltr"></span></button>
${waitNote}
</form>`;
}

/** It posts the address only where the page shows it whole, so that the form gives away no more than the page. */
const wrongAddressForm = ({ language }: Reader, { status, email, purpose }: Status) =>
  isAddressTyped({ purpose }) &&
  buttonForm(language.say("inbox.wrongAddress"), {
    intent: "correct",
    ...(status === "pending" && { email: readableAddress(email) }),
  });

const waysOut = (reader: Reader, other: ReturnType<typeof wrongAddressForm>) =>
  html`<div class="links">${other}${appLink(reader, sayWithApp(reader, "common.back"))}</div>`;

export function inboxPage(reader: Reader, found: Status, remark?: Remark): Page {
  const { say } = reader.language;
  const { method, mail, earlierMailSent } = found;
  const { icon, title, lead } = HEADINGS[mail];
  const hasFailed = mail === "undeliverable";
  const mayHaveMail = !hasFailed || earlierMailSent;
  const correction = wrongAddressForm(reader, found);
  const address = isAddressTyped(found) ? wholeAddress(found.email) : maskedAddress(found.email);
  const advice = hasFailed
    ? isAddressTyped(found) && say("inbox.checkAddress")
    : say("inbox.instruction", { method });
  return waitingPage(found, remark, {
    icon,
    reloadAfterSeconds: reloadAfterSeconds(found),
    title: say(title),
    body: html`<div id="mail" aria-live="polite"><p id="sent">${say(lead)} ${address} ${advice}</p>
${remark === "resent" && mail === "sent" && earlierMailSent && html`<p class="notice">${say("inbox.resent")}</p>`}</div>
${actionLine(reader, found.action)}
${hasFailed && correction}
${mayHaveMail && method !== "link" && codeForm(reader, found, remark)}
${mayHaveMail && reloadLink(reader, found)}
${resendForm(reader, found, remark)}
${waysOut(reader, !hasFailed && correction)}`,
  });
}

export function expiredPage(reader: Reader, found: Status, remark?: Remark): Page {
  const { say } = reader.language;
  return waitingPage(found, remark, {
    icon: "clock",
    title: say("expired.title"),
    body: html`<p>${say("expired.body")} ${maskedAddress(found.email)}</p>
${resendForm(reader, found)}${waysOut(reader, wrongAddressForm(reader, found))}`,
  });
}

export function closedPage(reader: Reader): Page {
  const { say } = reader.language;
  const body = html`<p>${say("closed.body")}</p>${backButton(reader)}`;
  return { status: 410, icon: "clock", title: say("closed.title"), body };
}
