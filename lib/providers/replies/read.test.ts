import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readReply } from "./read.ts";

const RUNS = { seed: 12, numRuns: 300 };

const OURS = [
  ["550 5.1.2", "Relay not allowed for ADDRESS", "relay_denied"],
  ["550 5.1.1", "ADDRESS has sent to too many recipients this hour", "relay_quota"],
  ["554", "Sending paused for this account", "relay_account"],
  ["550 5.1.0", "ADDRESS Sender address rejected: User unknown", "sender_refused"],
];
const OTHERS = [
  ["550 5.1.1", "ADDRESS no such user here", "mailbox_unknown"],
  ["550 5.1.1", "Sorry, ADDRESS is unknown", "mailbox_unknown"],
  ["550", "The account ADDRESS that you want does not exist", "mailbox_unknown"],
  ["552 5.1.1", "The mailbox of ADDRESS is full", "mailbox_full"],
  ["550 5.7.1", "ADDRESS refused by policy", "policy"],
  ["550", "We do not care for ADDRESS", undefined],
];
const sample = fc.constantFrom(...OURS, ...OTHERS);
const step = fc.constantFrom("recipient", "bounce");

const trigger = fc.constantFrom(
  "no.such.user",
  "spam",
  "sender-rejected",
  "mailbox_full",
  "relay+denied",
  "5.1.1",
  "450",
);
const address = fc
  .tuple(trigger, trigger, fc.constantFrom("<>", "()", "[]", "''", "  "))
  .map(([local, host, [open, close]]) => `${open}${local}@${host.replace(/[_+]/, "-")}.example${close}`);

const spelling = fc.constantFrom(
  (text) => text,
  (text) => text.toUpperCase(),
  (text) => text.toLowerCase(),
);

/** The words on as many lines as `breaks` asks for, each behind the codes. */
function linesOf(codes, text, breaks, newline) {
  const lines = text
    .split(" ")
    .map((word, index) => (index > 0 && breaks[index] ? `\n${word}` : ` ${word}`))
    .join("")
    .split("\n");
  const continued = `${codes.slice(0, 3)}-${codes.slice(4)}`;
  return lines.map((line, index) => `${index < lines.length - 1 ? continued : codes} ${line}`).join(newline);
}

test("neither case, line breaks nor the words in a quoted address change the cause", async () => {
  const breaks = fc.array(fc.boolean(), { maxLength: 12 });
  const newline = fc.constantFrom("\n", "\r\n", " ");
  const property = fc.property(
    sample,
    step,
    address,
    spelling,
    breaks,
    newline,
    ([codes, words, cause], step, address, spell, breaks, newline) => {
      const reply = linesOf(codes, spell(words.replace("ADDRESS", address)), breaks, newline);
      expect(readReply(reply, step).cause, reply).toBe(cause);
    },
  );
  await fc.assert(property, RUNS);
});

test("inside other servers' words, the innermost reply counts", async () => {
  const wrapper = fc.constantFrom(
    (reply) => `smtp; ${reply}`,
    (reply) => `host mx.spam.example[192.0.2.1] said: ${reply}`,
    (reply) => `Remote Server returned '${reply}'`,
    (reply) => `5.1.0 - Unknown address error ${reply.slice(0, 3)}-'${reply.slice(4)}'`,
  );
  const property = fc.property(
    sample,
    address,
    wrapper,
    fc.boolean(),
    ([codes, words, cause], address, wrap, twice) => {
      const once = wrap(`${codes} ${words.replace("ADDRESS", address)}`);
      const reply = twice ? `smtp; 550 Delivery failed: ${once}` : once;
      expect(readReply(reply, "bounce").cause, reply).toBe(cause);
    },
  );
  await fc.assert(property, RUNS);
});

const statusCode = fc.constantFrom(
  "",
  "5.0.0",
  "5.1.1",
  "5.1.2",
  "5.2.1",
  "5.2.2",
  "5.3.4",
  "5.4.4",
  "5.7.1",
);
const anyStep = fc.constantFrom("recipient", "message", "bounce");

test("no code and no step makes words about us a fault of the mail", async () => {
  const property = fc.property(
    fc.constantFrom(...OURS),
    statusCode,
    anyStep,
    fc.boolean(),
    ([, words, cause], code, step, isHard) => {
      expect(readReply(`550 ${code} ${words}`, step, isHard).cause).toBe(cause);
    },
  );
  await fc.assert(property, RUNS);
});

test("words that we do not know end no mail and suppress no address, under any code", async () => {
  const words = fc.array(fc.stringMatching(/^(zq[a-z]{1,8}|[а-я]{3,9}|[一-鿿]{1,9})$/), { minLength: 1 });
  const property = fc.property(words, statusCode, (words, code) => {
    const reply = `550 ${code} ${words.join(" ")}`;
    expect(readReply(reply, "bounce", true).cause).not.toBe("mailbox_unknown");
    expect([undefined, "policy"]).toContain(readReply(reply, "recipient").cause);
    expect([undefined, "policy"]).toContain(readReply(reply, "message").cause);
  });
  await fc.assert(property, RUNS);
});

test("only the beginning of a long reply is read", async () => {
  const piece = fc.constantFrom(
    "a",
    "a.",
    "aB",
    "a-",
    "<",
    "@",
    '"',
    "5.",
    " ",
    "\n550-",
    "user ",
    "said:",
    "\ud800",
  );
  const property = fc.property(fc.array(piece, { minLength: 1, maxLength: 3 }), (pieces) => {
    const reply = `550 ${pieces.join("").repeat(200_000)} no such user`;
    expect(readReply(reply, "bounce").cause).toBeUndefined();
  });
  await fc.assert(property, { ...RUNS, numRuns: 40 });
});
