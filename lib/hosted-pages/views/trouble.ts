import { html } from "hono/html";
import type { Page, Reader } from "../page.ts";
import { backButton, backLink, buttonForm } from "./parts.ts";

const FIELDS = ["intent", "key", "email", "hinted", "code"];

/** Posts again what was posted, so that nothing has to be typed twice. */
function tryAgain({ language }: Reader, posted = new URLSearchParams()) {
  const label = language.say("common.tryAgain");
  const fields = [...posted].filter(([name]) => FIELDS.includes(name));
  return fields.length > 0
    ? buttonForm(label, Object.fromEntries(fields))
    : html`<a class="button" href="">${label}</a>`;
}

export function limitPage(reader: Reader, retryAfterSeconds: number, posted: URLSearchParams): Page {
  const { say, after } = reader.language;
  return {
    status: 429,
    retryAfterSeconds,
    icon: "clock",
    title: say("limit.title"),
    body: html`<p>${say("limit.body", { when: after(retryAfterSeconds) })}</p>
${tryAgain(reader, posted)}${backLink(reader)}`,
  };
}

export function unavailablePage(
  reader: Reader,
  fault: "unavailable" | "internal_error",
  posted?: URLSearchParams,
): Page {
  const { say } = reader.language;
  return {
    ...(fault === "unavailable" ? { status: 503, retryAfterSeconds: 1 } : { status: 500 }),
    icon: "alert",
    title: say("unavailable.title"),
    body: html`<p>${say("unavailable.body")}</p>${tryAgain(reader, posted)}${backLink(reader)}`,
  };
}

export function refusedPage(reader: Reader, status: 403 | 413): Page {
  const { say } = reader.language;
  const body = html`<p>${say("refused.body")}</p>${tryAgain(reader)}${backLink(reader)}`;
  return { status, icon: "alert", title: say("refused.title"), body };
}

export function notFoundPage(reader: Reader): Page {
  const { say } = reader.language;
  const body = html`<p>${say("notFound.body")}</p>${backButton(reader)}`;
  return { status: 404, icon: "alert", title: say("notFound.title"), body };
}
