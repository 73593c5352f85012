import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { hostApp, stranger } from "../../../test/support/callers.ts";
import { systemForFile, uniqueEmail } from "../../../test/support/system.ts";
import { createConsole } from "../../admin/console.ts";
import { parseAddress } from "../../base/address.ts";

const system = await systemForFile({
  POSTPROOF_LIMIT_REQUEST_PER_IP: "1/10m",
  POSTPROOF_LIMIT_MAIL_PER_INBOX: "2/15m",
  POSTPROOF_SUPPORT_CONTACT: "help@acme.example",
});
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

test("an ID is found in a sentence without a label, and a short number is taken for none", async () => {
  const caller = hostApp({ correlationId: "signup-4821" });
  const { attemptId } = await system.mailed({ externalId: "usr_7f3k9q2m", caller });
  for (const q of [
    "Ref signup-4821",
    "It says signup-4821.",
    "User ID: usr_7f3k9q2m Thanks",
    `See ${attemptId}!`,
  ])
    expect(await idsOf({ q }), q).toEqual([attemptId]);
  expect(await idsOf({ q: "I have waited 42 minutes" })).toEqual([]);
});

test("a mail's reference line, and its whole footer, find it in every language", async () => {
  const locales = readdirSync(LANGUAGES_FOLDER).map((file) => basename(file, ".json"));
  const mails = await Promise.all(
    locales.map((locale) => system.mailed({ locale, caller: hostApp({ correlationId: `in-${locale}` }) })),
  );
  for (const [index, { text, html, attemptId }] of mails.entries()) {
    expect(html).toContain(`lang="${locales[index]}"`);
    const footer = text.trim().split("\n").slice(-5);
    const line = footer.find((one) => one.includes(`in-${locales[index]}`));
    expect(footer.join()).toContain("help@acme.example");
    for (const q of [line, footer.join(" "), footer.join("\r\n")])
      expect(await idsOf({ q }), q).toEqual([attemptId]);
  }
});

test("an imported user is found by their ID or address before any mail, and only in their own app", async () => {
  const address = parseAddress(uniqueEmail());
  await operations.setUser({ caller: hostApp(), externalId: "old-7", address });
  const { users, share } = await search({ q: "User ID: old-7" });
  expect(users).toMatchObject([{ user_id: "old-7", masked_email: "p***@example.test", source: "imported" }]);
  for (const q of [share, `Email: ${address.email.toUpperCase()}`]) {
    expect((await search({ q })).users).toEqual(users);
    expect((await search({ q, apps: ["blog"] })).users).toEqual([]);
  }
  await system.request(address.email, { externalId: "old-7" });
  expect(await search({ q: share })).toMatchObject({ users: [], rows: [{ attempt_number: 1 }] });
});

test("refusals are found by their domain, under the filters of the list", async () => {
  const caller = stranger({ ipDigest: "campus" });
  for (let call = 0; call < 2; call++)
    await operations.admit("request_per_ip", caller, () => ({ email: "jo@refused.test" }));
  const count = async (input) => (await search(input)).refusals.length;
  expect(await search({ q: "refused.test" })).toMatchObject({ share: "refused.test", refusal_leads: false });
  expect(await count({ domain: "refused.test", last: "1h" })).toBe(1);
  expect(await count({ q: "jo@refused.test", last: "1h" })).toBe(1);
  expect(await count({ q: "jo@refused.test", until: "2020-01-01T00:00:00Z" })).toBe(0);
  expect(await count({ q: "jo@refused.test", domain: "other.test" })).toBe(0);
});

test("an inbox's budget is called spent only until it is reset", async () => {
  for (const email of ["kim+1@inbox.test", "kim+2@inbox.test", "kim+2@inbox.test"])
    await system.request(email);
  const refusal = async () => (await search({ q: "kim+2@inbox.test" })).refusals[0];
  expect(await refusal()).toMatchObject({ detail: "mail_per_inbox_with_key", has_reopened: false });
  await staff.resetBudgets({ ...by, attempt_id: (await refusal()).attempt_id, reason: "asked" });
  expect((await refusal()).diagnosis.title).toBe("Budget open again");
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
