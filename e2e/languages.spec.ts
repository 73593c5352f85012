import { TYPE } from "@formatjs/icu-messageformat-parser";
import { expect, test } from "@playwright/test";
import { elementsOf } from "../lib/i18n/check-message.ts";
import { builtInMessages } from "../lib/i18n/messages.ts";
import { TAGS } from "../lib/i18n/tags.ts";
import { createDocuments } from "./support/documents.ts";

test.use({ viewport: { width: 320, height: 640 } });

/** Runs in the browser, and shows each document in turn: to load thousands would take minutes. */
function layoutFaults(documents) {
  const root = document.documentElement;
  const characters = new Intl.Segmenter();

  function linesOf(label) {
    const lines = new Map();
    const range = new Range();
    for (const { segment, index } of characters.segment(label.data)) {
      range.setStart(label, index);
      range.setEnd(label, index + segment.length);
      const { bottom, width } = range.getBoundingClientRect();
      if (width > 0 && segment.trim()) lines.set(bottom, [...(lines.get(bottom) ?? []), segment]);
    }
    return [...lines.values()];
  }

  const faults = documents.flatMap((source) => {
    const parsed = new DOMParser().parseFromString(source, "text/html");
    for (const part of parsed.querySelectorAll("noscript")) part.replaceWith(...part.children);
    root.lang = parsed.documentElement.lang;
    root.dir = parsed.dir;
    // A style sheet that stays need not be parsed again.
    const style = parsed.querySelector("style");
    if (!style.isEqualNode(document.head.firstChild)) document.head.replaceChildren(style);
    document.body = parsed.body;
    const wrapped = [...document.querySelectorAll("button:not(:empty), .button, a b")].filter(
      ({ firstChild }) => linesOf(firstChild).some((line) => line.length === 1),
    );
    return [
      ...(root.scrollWidth > root.clientWidth ? [`too wide: ${parsed.title}`] : []),
      ...wrapped.map(({ textContent }) => `a character alone on its line: ${textContent}`),
    ].map((fault) => `${root.lang}, ${fault}`);
  });
  return [...new Set(faults)];
}

const htmlOf = ({ pages, mails }) => [...pages, ...mails.map(({ html }) => html)];

test("the documents that are measured hold every sentence", () => {
  const { pages, mails } = createDocuments("Acme")("en");
  const shown = [...pages, ...mails.flatMap(Object.values)].join();
  const missing = Object.entries(builtInMessages("en"))
    .filter(([key]) => !key.startsWith("duration."))
    .flatMap(([, message]) => elementsOf(message))
    .filter(({ type, value }) => type === TYPE.literal && !shown.includes(value));
  expect(missing).toEqual([]);
});

test("every page and mail of every language fits 320 px", async ({ page }) => {
  test.slow();
  const documentsOf = createDocuments("Acme");
  await page.setContent("<!doctype html>");
  const faults = [];
  for (const tag of TAGS) faults.push(...(await page.evaluate(layoutFaults, htmlOf(documentsOf(tag)))));
  expect(faults).toEqual([]);
});

test("a long word in the app's name widens no page or mail", async ({ page }) => {
  const documents = ["en", "ar"].map(createDocuments("Kraftfahrzeug".repeat(5))).flatMap(htmlOf);
  await page.setContent("<!doctype html>");
  expect(await page.evaluate(layoutFaults, documents)).toEqual([]);
});

test("the measure finds both faults", async ({ page }) => {
  await page.setContent("<!doctype html>");
  const source = `<html lang="en"><title>Wide</title><style>button{width:1px}</style><p>${"w".repeat(99)}</p><button>Plan B</button>`;
  expect(await page.evaluate(layoutFaults, [source])).toEqual([
    "en, too wide: Wide",
    "en, a character alone on its line: Plan B",
  ]);
});
