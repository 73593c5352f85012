import * as fc from "fast-check";

const oneOf = fc.constantFrom;

const NASTY_TEXTS = [
  ...`|\0|a\0b@example.test|\ud800|x\udfff@example.test|\ufeff|\u202e|\r\nBcc: x@example.test| `.split("|"),
  ..."__proto__|constructor|toString|'; drop table postproof.users; --|{{link}}|<script>|\\u0000|$1".split(
    "|",
  ),
  ..."%|%00|%ff|%ed%a0%80|..|/|-1|0|1e999|NaN|99999999999999999999|2027-02-30T00:00:00Z|0000-00-00".split(
    "|",
  ),
  ..."00000000-0000-0000-0000-000000000000|en-x-\0|*;q=x|https://app.example/\0|http://[".split("|"),
  ...["x".repeat(3000), "😀".repeat(300), "@".repeat(1000), `a@${"a.".repeat(500)}`, `${" ".repeat(1000)}x`],
];

/** `sound` are values that the route would take, so that a bad one gets past the checks before it. */
export const hostileText = (sound) =>
  fc.oneof(
    oneOf(...NASTY_TEXTS),
    fc.string({ unit: "binary" }),
    oneOf(...sound),
    fc.tuple(oneOf(...sound), oneOf(...NASTY_TEXTS)).map((parts) => parts.join("")),
  );

const nested = (open, close, depth) => `${open.repeat(depth)}1${close.repeat(depth)}`;
const NASTY_JSON = [
  ..."null true [] {} -0 0.5 -1 2147483648 9007199254740993 1e999 -1e999".split(" "),
  ...'{"__proto__":{"a":1}} {"toString":1,"valueOf":1} {"\\u0000":1} {"\\ud800":"\\ud800"}'.split(" "),
  ...['{"__proto__":"\\u0000"}', '{"a":1e999}', '{"length":1e9}', "9".repeat(400)],
  ...[nested("[", "]", 20_000), nested('{"a":', "}", 8000)],
];

/** JSON as text, since `JSON.stringify` cannot write the worst of it. */
export const hostileJson = (sound) =>
  fc.oneof(oneOf(...NASTY_JSON), hostileText(sound).map(JSON.stringify), fc.json({ maxDepth: 3 }));

/** `sound` with one or two of `fields` made hostile, as JSON text. */
export const hostileObject = (sound, fields, value) =>
  fc
    .array(fc.tuple(fc.oneof({ weight: 5, arbitrary: oneOf(...fields) }, oneOf(...NASTY_TEXTS)), value), {
      minLength: 1,
      maxLength: 2,
    })
    .map((changes) => {
      const pairs = new Map([
        ...Object.entries(sound).map(([name, good]) => [name, JSON.stringify(good)]),
        ...changes,
      ]);
      return `{${[...pairs].map(([name, json]) => `${JSON.stringify(name)}:${json}`)}}`;
    });

export const hostileBytes = fc.oneof(
  fc.uint8Array(),
  oneOf(...NASTY_JSON, "{", '{"a":"\xff', "a=%&%=%ff", " ".repeat(70_000)),
);

/** Escaped as a browser would, or with its `%` left as they are. */
export const inUrl = (texts) =>
  fc.tuple(texts, fc.boolean()).map(([typed, keepsPercent]) => {
    const escaped = encodeURIComponent(typed.toWellFormed());
    return keepsPercent ? escaped.replaceAll("%25", "%") : escaped;
  });

const HEADERS =
  `accept accept-encoding accept-language authorization content-encoding content-type cookie host
  idempotency-key if-match if-none-match origin range referer sec-fetch-site traceparent x-correlation-id
  x-forwarded-for x-forwarded-host x-forwarded-port x-forwarded-proto x-postproof-caller
  next-action next-router-state-tree next-url rsc x-middleware-subrequest x-nextjs-data`.split(/\s+/);

export const hostileHeaders = fc.dictionary(
  oneOf(...HEADERS),
  hostileText(["1", "gzip", "multipart/form-data", "::1%x", "[::", "Bearer"]).map((value) =>
    Buffer.from(value)
      .toString("latin1")
      .replace(/[^ -~\x80-\xff]/g, ""),
  ),
  { maxKeys: 2 },
);
