/** A server's reply, taken apart. */
export type ParsedReply = {
  /** Whether it has a status code at all. A provider's own remark has none. */
  hasCode: boolean;
  isTemporary: boolean;
  /** The enhanced status code of the innermost reply, without its class: `1.1` for 5.1.1. Else empty. */
  status: string;
  /** In lower case and without accents, one space apart. A full stop ends each sentence, and `@` stands for an address. */
  words: string;
  /** The same for the innermost reply, where one server quotes another. */
  innerWords: string;
};

// Eight full lines of SMTP. With this bound, no reply can hold up the process.
const MAX_LENGTH = 4096;

// The look-arounds keep both out of IP addresses, versions and IDs.
const ENHANCED_CODE = /(?<![\w.])([45])\.(\d{1,3}\.\d{1,3})(?!\.?\d)/g;
const BASIC_CODE = /(?:^|[;:>] ?['"<]?|['"] ?|error )([45])\d\d(?![\w.])/gi;

/** Where a server begins to quote another. */
const QUOTATION = /(?:said:|returned:?|reply:|response:|smtp;|->) ?['"]?[45]\d\d\b/gi;

const LINK = /\b(?:https?:\/\/|www\.)\S+/gi;
// An address or a host may be called anything, such as `no.such.user@spam.example`.
const ADDRESS = /<[^<>@]{0,80}@[^<>]{0,255}>|"[^"@]{0,64}"@\S+|(?<![^\s<(:;,])[^\s<(:;,@]*@[^\s>):;,]*/g;
const HOST = /(?<![\w.-])\.?[\w-]+(?:\.[\w-]+)*\.(?:[a-z]{2,}|[A-Z]{2,})(?![\w-]|\.\w)/g;

/** On one line, and without the names that the reply quotes. */
const withoutNames = (reply: string) =>
  reply
    .replace(/^([45]\d\d)-/gm, "$1 ")
    // Cisco's gateways quote a reply as 550-'words'.
    .replace(/\b([45]\d\d)-'/g, "said: $1 ")
    .replace(LINK, " ")
    .replace(ADDRESS, (address) => (address.endsWith(".") ? " @. " : " @ "))
    .replace(HOST, " ")
    .replace(/\s+/g, " ")
    .trim();

function wordsOf(text: string) {
  const plain = text
    .replace(/(?<=[a-z])(?=[A-Z][a-z])/g, (_, at, whole) => (isInId(whole, at) ? "" : " "))
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/\b(?:cannot|can['’]t)\b/g, "can not")
    .replace(/n['’]t\b/g, " not")
    .replace(/\be-mail/g, "email");
  const tokens = plain.match(/[\p{L}\d]+|@|[.;!](?=\s|$)/gu) ?? [];
  return tokens
    .filter((token) => !/\d/.test(token))
    .map((token) => (/[;!]/.test(token) ? "." : token))
    .join(" ");
}

/** A name such as `SendAsDenied` is read as words, but an ID in mixed case is not. */
const isInId = (text: string, at: number) =>
  /\d[a-z]*$/i.test(text.slice(Math.max(0, at - 20), at)) || /^[a-z]*\d/i.test(text.slice(at, at + 20));

export function parseReply(reply: string): ParsedReply {
  const text = withoutNames(reply.slice(0, MAX_LENGTH));
  const innerAt = [...text.matchAll(QUOTATION)].at(-1)?.index ?? 0;
  const codes = [...text.matchAll(ENHANCED_CODE)];
  const classes = [...text.matchAll(BASIC_CODE), ...codes].map((code) => code[1]);
  const words = wordsOf(text);
  return {
    hasCode: classes.length > 0,
    isTemporary: classes.includes("4"),
    status: codes.find((code) => code.index >= innerAt && code[2] !== "0.0")?.[2] ?? "",
    words,
    innerWords: innerAt > 0 ? wordsOf(text.slice(innerAt)) : words,
  };
}
