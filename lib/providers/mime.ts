import { encode as base64, wrap } from "nodemailer/lib/base64";
import { encodeWord, foldLines, isPlainText, quoteString } from "nodemailer/lib/mime-funcs";

// nodemailer's own composer builds a tree of streams for each message, which costs more than all the
// rest of a verification. This message always has one shape, so only its encoders are used.

const MAX_LINE_LENGTH = 998;
const ENCODED_WORD_LENGTH = 52;

const isAscii = (text: string) => Buffer.byteLength(text) === text.length;

/** Text that a mail client must show as it is, even where it looks like an encoded word. */
export const headerText = (text: string) =>
  isPlainText(text) && !text.includes("=?") ? text : encodeWord(text, "B", ENCODED_WORD_LENGTH);

export const dateText = (date: Date) => date.toUTCString().replace("GMT", "+0000");

export function mailboxText({ name, address }: { name: string; address: string }): string {
  if (!name) return address;
  const encoded = headerText(name);
  return `${encoded === name ? quoteString(name) : encoded} <${address}>`;
}

const headerLine = ([name, value]: [string, string]) =>
  `${foldLines(`${name}: ${value}`.replace(/[\r\n]+/g, " "), 78)}\r\n`;

function bodyPart(type: string, body: string): string {
  const [encoding, encoded] =
    isAscii(body) && body.split("\n").every((line) => line.length <= MAX_LINE_LENGTH)
      ? ["7bit", body.replaceAll("\n", "\r\n")]
      : ["base64", wrap(base64(body.replaceAll("\n", "\r\n")))];
  return `Content-Type: ${type}; charset=utf-8\r\nContent-Transfer-Encoding: ${encoding}\r\n\r\n${encoded}`;
}

/** `boundary` must hold something that no body can, such as a random ID. */
export function alternativeMessage(
  headers: Record<string, string>,
  boundary: string,
  body: { text: string; html: string },
): Buffer {
  return Buffer.from(
    `${Object.entries(headers).map(headerLine).join("")}MIME-Version: 1.0\r\n` +
      `Content-Type: multipart/alternative;\r\n boundary="${boundary}"\r\n\r\n` +
      `--${boundary}\r\n${bodyPart("text/plain", body.text)}\r\n` +
      `--${boundary}\r\n${bodyPart("text/html", body.html)}\r\n` +
      `--${boundary}--\r\n`,
  );
}
