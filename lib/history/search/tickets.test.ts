import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { hostApp, stranger } from "../../../test/support/callers.ts";
import { systemForFile, uniqueEmail } from "../../../test/support/system.ts";
import { createConsole } from "../../admin/console.ts";

const system = await systemForFile({ POSTPROOF_LIMIT_REQUEST_PER_IP: "1/10m" });
const LANGUAGES_FOLDER = "lib/i18n/languages";
const { operations } = system.runtime;
const staff = createConsole(system.runtime);
const by = { actor: "sam@acme.example", apps: ["default"] };
const search = (input) => staff.search({ ...by, ...input });
const idsOf = async (input) => (await search(input)).rows.map(({ id }) => id);

const mail = await system.mailed({
  externalId: "42",
  locale: "de",
  caller: hostApp({ correlationId: "abc" }),
});

test.each([
  ["the link", mail.link],
  ["the link in a sentence", `It says <${mail.link}?utm=1>.`],
  ["the link, wrapped by a scanner", `https://scan.example/?url=${encodeURIComponent(mail.link)}`],
  ["a short label", "Ref:abc"],
  ["a French label", "Référence\u00a0: abc"],
  ["a full-width colon", "参照番号：abc"],
  ["marks of direction", "المرجع: \u2066abc\u2069"],
  ["an address's label", `Email: ${mail.email}`],
  ["an address in a sentence", `Nothing came to ${mail.email}, sorry`],
  ["a user's label", "User ID: 42"],
  ["the mail's footer", `Hilfe: help@acme.example ${mail.text.trim().split("\n").slice(-4).join(" ")}`],
  ["the console's page", `https://verify.acme.example/admin/attempts/${mail.attemptId}`],
  ["the console's search", `https://verify.acme.example/admin?q=user%3A${mail.attemptId}`],
])("%s finds the attempt, and is shared by what is no secret", async (_, q) => {
  const { rows, share } = await search({ q });
  expect(rows.map(({ id }) => id)).toEqual([mail.attemptId]);
  expect(share).toMatch(new RegExp(`^(abc|(address:|user:)?${mail.attemptId})$`));
  expect(await idsOf({ q: share })).toEqual([mail.attemptId]);
});

test("the reference is found under its label in every language", async () => {
  for (const file of readdirSync(LANGUAGES_FOLDER).filter((name) => name.endsWith(".json"))) {
    const label = JSON.parse(readFileSync(join(LANGUAGES_FOLDER, file), "utf8"))["common.reference"];
    expect(await idsOf({ q: `${label}: abc` }), file).toEqual([mail.attemptId]);
  }
});

test("a correlation ID with a colon is not taken for a label and another person's ID", async () => {
  const other = await system.mailed({ caller: hostApp({ correlationId: "order:42" }) });
  expect(await idsOf({ q: "order:42" })).toEqual([other.attemptId]);
  expect(await idsOf({ q: "order:42", status: "failed" })).toEqual([]);
});

test("one who was turned away for their network is found by address, and is in the export", async () => {
  const [email, caller] = [uniqueEmail(), stranger({ ipDigest: "office" })];
  for (const named of [{}, { email }, { request_id: mail.requestId }])
    await operations.admit("request_per_ip", caller, () => named);
  for (const q of [email, mail.email])
    expect((await search({ q })).refusals).toMatchObject([{ detail: "request_per_ip" }]);
  const { csv } = await staff.exportCsv({ ...by, q: email });
  expect(parse(csv, { columns: true, bom: true })).toMatchObject([
    { status: "turned away", diagnosis: "Budget spent" },
  ]);
});

test("the reference on a cut-off link's page finds that visit", async () => {
  const caller = stranger();
  await operations.openLink({ token: mail.token.slice(0, 30), caller });
  expect((await search({ q: caller.correlationId })).refusals).toMatchObject([
    { diagnosis: { title: "Link not recognised" } },
  ]);
});

test("a domain with a time gives the resends of that time, and no others", async () => {
  const firsts = [await system.request("jo@old.test"), await system.request("jo@other.test")];
  for (const table of ["verifications", "verification_attempts"])
    await system.sql(`update postproof.${table} set created_at = created_at - interval '2 hours'`);
  for (const { requestId } of firsts) await system.resend(requestId);
  const [first, resend] = await system.story(firsts[0].requestId);
  const until = new Date(Date.now() - 3600_000).toISOString();
  for (const input of [{ domain: "old.test" }, { q: "old.test" }]) {
    expect(await idsOf({ ...input, last: "1h" })).toEqual([resend.id]);
    expect(await idsOf({ ...input, until })).toEqual([first.id]);
  }
});

test("the audit log holds filters, and no secret from any box", async () => {
  const apiKey = `pp_${"0a".repeat(24)}`;
  await search({ domain: "Acme.test" });
  await staff.exportCsv({ ...by, domain: "acme.test", status: "failed", last: "1h" });
  for (const secret of [mail.code, mail.link, apiKey]) {
    await search({ q: secret });
    await expect(search({ domain: secret })).rejects.toThrow("domain filter");
    await staff.resetBudgets({ ...by, attempt_id: mail.attemptId, reason: `She read out ${secret}` });
  }
  const rows = await system.sql("select target, detail, reason from postproof.audit_log");
  expect(rows.map(({ detail }) => detail)).toEqual(
    expect.arrayContaining(["domain acme.test", "0 rows; domain acme.test; status failed; last 1h"]),
  );
  for (const secret of [mail.code, mail.token, apiKey])
    expect(JSON.stringify(rows) + system.logs.join()).not.toContain(secret);
});
