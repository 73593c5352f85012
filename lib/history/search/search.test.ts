import { join } from "node:path";
import { parse } from "csv-parse/sync";
import * as fc from "fast-check";
import pWaitFor from "p-wait-for";
import { expect, test } from "vitest";
import { hostApp } from "../../../test/support/callers.ts";
import { runCommand } from "../../../test/support/command.ts";
import { scratchFolder } from "../../../test/support/files.ts";
import { seed } from "../../../test/support/seed.ts";
import { systemForFile, systemForTest, uniqueEmail } from "../../../test/support/system.ts";
import { readStory } from "../story.ts";
import { maskUserId } from "../views.ts";
import { exportCsv } from "./export.ts";
import { search } from "./search.ts";

const system = await systemForFile();
const { runtime } = system;
const idsOf = async (q) => (await search(runtime, ["default"], { q })).rows.map((row) => row.id);

const EMAIL = "O'Neil+shop@bücher.example.test";
const { requestId } = await system.request(EMAIL, {
  externalId: "Customer-7",
  caller: hostApp({ correlationId: "signup-1" }),
});
await pWaitFor(async () => (await system.story(requestId))[0].status === "sent");
const [{ id, outbox, verification_id }] = await system.story(requestId);
await system.sql("update postproof.verification_attempts set provider_message_id = '4F2a9X' where id = $1", [
  id,
]);

test.each([
  ["a correlation ID", " SIGNUP-1\u00a0"],
  ["a page's footer", "Reference: signup-1."],
  ["a request ID", requestId.toUpperCase()],
  ["a shortened request ID", `${requestId.slice(0, 12)}…`],
  ["the waiting page's URL", `https://verify.acme.example/r/${requestId}`],
  ["an attempt ID", `\t${id.toUpperCase()}\r\n`],
  ["a verification ID", verification_id],
  ["a user ID", "\u200bCustomer-7 "],
  ["a Message-ID", `Message-ID: <${outbox.id}@acme.example>`],
  ["the provider's message ID", "4F2a9X"],
  ["a domain", "@BÜCHER.example.test"],
  ["an address", " o'neil+SHOP@xn--bcher-kva.example.test "],
  ["an address with a name", `Pat O'Neil <${EMAIL}>`],
])("%s finds the attempt, and so does the link for a ticket", async (_, q) => {
  const { rows, share } = await search(runtime, ["default"], { q });
  expect(rows.map((row) => row.id)).toEqual([id]);
  expect(share).not.toMatch(/@|req_|Customer/);
  expect(await idsOf(share)).toEqual([id]);
});

test.each(["customer-7", "o'neil@bücher.example.test", "signup", "%", "req_"])(
  "%s finds nothing",
  async (q) => {
    expect(await idsOf(q)).toEqual([]);
  },
);

test("a search tells nothing about the hidden digits of a request ID", async () => {
  const guesses = [..."0123456789abcdef"].map((digit) => idsOf(requestId.slice(0, 12) + digit));
  expect(await Promise.all(guesses)).toEqual(Array(16).fill([id]));
  expect(await idsOf(requestId.replace(/.$/, (digit) => (digit === "0" ? "1" : "0")))).toEqual([]);
});

test("a shortened request ID that two people share finds both", async () => {
  const twins = [await system.mailed(), await system.mailed()].map(({ attemptId }) => attemptId);
  await system.sql(
    "update postproof.verification_attempts set request_id = overlay(request_id placing 'abcdabcd' from 5) where id = any($1)",
    [twins],
  );
  expect(await idsOf("req_abcdabcd…")).toEqual(twins.toReversed());
});

test("no text makes a search fail", async () => {
  const texts = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string(),
    fc.constantFrom("\0", "\ud800", "\u200b", "<>", "$1"),
  );
  await fc.assert(
    fc.asyncProperty(texts, async (q) => Array.isArray(await idsOf(q))),
    { seed: 1, numRuns: 60 },
  );
});

test("pages hold every match once, newest first, under every filter and where times are equal", async () => {
  const seeded = await systemForTest({}, { worker: false });
  await seed(seeded, 1500, 3);
  await seeded.sql(
    `update postproof.verifications set domain = 'big.test', created_at = date_trunc('hour', created_at)`,
  );
  await seeded.sql(`update postproof.verification_attempts set correlation_id = 'same', created_at = date_trunc('hour', created_at),
      status = case when correlation_id in ('seed-1', 'seed-1491') then 'revoked' else status end`);
  const all = await seeded.sql(
    "select id, status, created_at from postproof.verification_attempts order by created_at desc, id desc",
  );
  const [until, from] = [all[100].created_at, all[400].created_at];
  for (const [input, fits] of [
    [{}, () => true],
    [{ q: "same" }, () => true],
    [{ status: "failed" }, (row) => row.status === "failed"],
    [{ domain: "BIG.test", status: "revoked" }, (row) => row.status === "revoked"],
    [{ q: "same", status: "confirmed" }, (row) => row.status === "confirmed"],
    [
      { from: from.toISOString(), until: until.toISOString() },
      (row) => row.created_at >= from && row.created_at <= until,
    ],
  ]) {
    const found = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await search(seeded.runtime, ["default"], { ...input, cursor: cursor || undefined }, 333);
      found.push(...page.rows.map((row) => row.id));
      cursor = page.next_cursor;
    }
    expect(found.length, JSON.stringify(input)).toBeGreaterThan(0);
    expect(found, JSON.stringify(input)).toEqual(all.filter(fits).map((row) => row.id));
  }
  expect((await search(seeded.runtime, ["default"], { last: "15m" })).rows).toEqual([]);
});

test("the export is redacted, and a spreadsheet runs none of its cells", async () => {
  const email = `=cmd${uniqueEmail()}`;
  const request = await system.request(email, { caller: hostApp({ correlationId: "-2-3" }) });
  const { csv, complete } = await exportCsv(runtime, ["default"], { q: email });
  expect(complete).toBe(true);
  expect(parse(csv, { columns: true, bom: true })).toMatchObject([
    { masked_email: "'=***@example.test", correlation_id: "'-2-3" },
  ]);
  expect(csv).not.toContain(request.requestId);
});

test("a request ID that the host app passes on as a correlation ID is shortened too", async () => {
  await system.resend(requestId, { caller: hostApp({ correlationId: `resend:${requestId}` }) });
  expect(
    JSON.stringify([
      await search(runtime, ["default"], { q: `resend:${requestId}` }),
      await readStory(runtime, ["default"], id),
    ]),
  ).not.toContain(requestId);
});

test.each([
  "fay.lin@example.test",
  "email|fay.lin@example.test",
  "fay.lin%40example.test",
  "fay.lin＠example.test",
])("the user ID %s is masked", (userId) => expect(maskUserId(userId)).toMatch(/^\w?\*\*\*@example.test$/));

test("trace prints the console's story, as text and as JSON", async () => {
  const request = await system.request(uniqueEmail(), { caller: hostApp({ correlationId: "trace-me" }) });
  const attempt = await system.attemptOnce(request.requestId, { status: "sent" });
  const trace = (...args) =>
    runCommand(["trace", ...args], { DATABASE_URL: system.environment.DATABASE_URL });
  const [text, json, unknown] = await Promise.all([
    trace("trace-me"),
    trace("trace-me", "--json"),
    trace("other"),
  ]);
  expect(text.stdout).toMatch(/^Accepted but never opened\n.*p\*\*\*@example.test.*delivery\.sent/s);
  expect(JSON.parse(json.stdout).verifications).toEqual([await readStory(runtime, ["default"], attempt.id)]);
  expect(unknown).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("Nothing matches") });
});

test("trace finds a link where the secret is given as a file", async () => {
  const { token, attemptId } = await system.mailed();
  const { DATABASE_URL, POSTPROOF_SECRET } = system.environment;
  const POSTPROOF_SECRET_FILE = join(scratchFolder({ secret: `${POSTPROOF_SECRET}\n` }), "secret");
  const { stdout } = await runCommand(["trace", token], { DATABASE_URL, POSTPROOF_SECRET_FILE });
  expect(stdout).toContain(`attempt ${attemptId}`);
});
