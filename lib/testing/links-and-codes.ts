import { linkifyit } from "linkify-it";
import { parse } from "node-html-parser";

const linkify = linkifyit();

// Digits, as in 004217 or "004 217", or capitals mixed with digits, as in K7Q9ZD.
const SHAPES = /\d{3}[ \u00a0-]\d{3}|\d{4,8}|(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{6,10}/;
// Not a piece of a word, an amount, a date, a time or a phone number.
const CODE = new RegExp(String.raw`(?<![\w#$€£+-]|\d[.,:/ ])(?:${SHAPES.source})(?![\w-]|[.,:/ ]\d)`, "g");
const YEAR = /^20\d\d$/;

const unique = (items: string[]) => [...new Set(items)];
const isSixDigits = (code: string) => Number(/^\d{6}$/.test(code));

function withoutLinks(text: string) {
  return (linkify.match(text) ?? []).reduceRight(
    (rest, { index, lastIndex }) => `${rest.slice(0, index)}\n${rest.slice(lastIndex)}`,
    text,
  );
}

/** What a reader could click on, in the mail's order, and what they could type, the likeliest first. */
export function linksAndCodes({ subject, text, html }: Record<"subject" | "text" | "html", string>) {
  // The parser drops the text of each element that is named here.
  const page = parse(html, { blockTextElements: { script: false, style: false, title: false } });
  const anchors = page.querySelectorAll("a[href]").map((anchor) => anchor.getAttribute("href")?.trim() ?? "");
  const parts = [text, page.structuredText, subject];
  const written = parts
    .flatMap((part) => linkify.match(part) ?? [])
    .filter(({ schema }) => /^http/.test(schema));
  const codes = parts
    .flatMap((part) => withoutLinks(part).match(CODE) ?? [])
    .map((code) => code.replace(/\W/g, ""))
    .filter((code) => !YEAR.test(code));
  return {
    links: unique([...anchors, ...written.map(({ raw }) => raw)]).filter(
      (link) => !/^(mailto:|tel:|#|$)/i.test(link),
    ),
    codes: unique(codes).sort((a, b) => isSixDigits(b) - isSixDigits(a)),
  };
}
