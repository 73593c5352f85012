import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { SOUND_ZONE, startDns } from "../../test/support/dns.ts";
import { createLookUp } from "./dns.ts";
import { checkSender } from "./sender.ts";

const check = async (zone, domain = "acme.example", keys = [], routes = [{}]) =>
  checkSender(
    { MAIL_FROM: { domain }, routes },
    createLookUp(await startDns({ ...SOUND_ZONE, ...zone })),
    keys,
  );
const finding = (level, text) => [expect.objectContaining({ level, text: expect.stringContaining(text) })];
const includes = (count) => `v=spf1 ${"include:spf.provider.example ".repeat(count)}-all`;

test.each([
  [
    ["V=SPF1  MX a:mail.acme.example/24 exists:%{i}.x.example include:%{d}.x.example -ALL "],
    "ok",
    "mx a:mail",
  ],
  [["v=spf1 redirect=spf.provider.example"], "ok", "redirect"],
  [["v=spf1 mx -all include:gone.example"], "ok", "mx"],
  [[includes(10)], "ok", "include"],
  [[includes(11)], "fault", "more than 10"],
  [["v=spf1 include:acme.example -all"], "fault", "more than 10"],
  [undefined, "fault", "no SPF record"],
  [[], "fault", "no SPF record"],
  [["v=spf10 mx"], "fault", "no SPF record"],
  [["v=spf1 mx -all", "v=spf1 a -all"], "fault", "2 SPF records"],
  [["v=spf1 include:gone.example ~all"], "fault", "gone.example, which has no SPF record"],
  [["v=spf1 include: spf.provider.example ~all"], "fault", 'unknown term: "include:"'],
  [["v=spf1 ipv4:192.0.2.1 ~all"], "fault", "unknown term"],
  [["v=spf1 -all"], "fault", "lets no server"],
  [["v=spf1 mx +all"], "warning", "every server"],
  [null, "warning", "not checked"],
])("SPF %j is %s", async (records, level, text) => {
  expect((await check({ "acme.example": records })).SPF).toEqual(finding(level, text));
});

test.each([
  [["v=DMARC1;p=None;rua=mailto:d@acme.example"], "ok", '"none"'],
  [undefined, "fault", "no DMARC record"],
  [["v=dmarc1; p=none"], "fault", "no DMARC record"],
  [["v=DMARC1; p=none", "v=DMARC1; p=reject"], "fault", "several"],
  [["v=DMARC1; p=block"], "fault", "no valid policy"],
  [null, "warning", "not checked"],
])("DMARC %j is %s", async (records, level, text) => {
  expect((await check({ "_dmarc.acme.example": records })).DMARC).toEqual(finding(level, text));
});

test.each([
  [[{ POSTPROOF_MAIL_PROVIDER: "ses" }, { POSTPROOF_MAIL_PROVIDER: "postmark" }], "ok", "needs no record"],
  [[{ SMTP_URL: { host: "email-smtp.eu-west-1.amazonaws.com" } }], "ok", "needs no record"],
  [[{ SMTP_URL: { host: "smtp.postmarkapp.com" } }], "ok", "needs no record"],
  [
    [{ POSTPROOF_MAIL_PROVIDER: "ses" }, { SMTP_URL: { host: "relay.acme.example" } }],
    "fault",
    "no SPF record",
  ],
  [
    [{ POSTPROOF_MAIL_PROVIDER: "mailgun", POSTPROOF_MAILGUN_DOMAIN: "mg.acme.example" }],
    "ok",
    "mg.acme.example",
  ],
])("with no SPF record of the sender's, the routes %j are %s", async (routes, level, text) => {
  const zone = { "acme.example": undefined, "mg.acme.example": ["v=spf1 mx -all"] };
  expect((await check(zone, "acme.example", [], routes)).SPF).toEqual(finding(level, text));
});

test("a subdomain inherits DMARC, but not SPF", async () => {
  expect(await check({}, "mail.eu.acme.example")).toMatchObject({
    SPF: finding("fault", "mail.eu.acme.example has no SPF record"),
    DMARC: finding("ok", 'acme.example has the policy "quarantine"'),
  });
});

test("the DKIM record that the fix gives is the one that passes", async () => {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
  const key = { privateKey, keySelector: "one", domainName: "acme.example" };
  const withRecord = async (record) =>
    (await check({ "one._domainkey.acme.example": [record] }, "acme.example", [key])).DKIM;
  const [wrong] = await withRecord("v=DKIM1; p=AAAA");
  expect(wrong.level).toBe("fault");
  expect(await withRecord(/v=DKIM1.*/.exec(wrong.fix)[0])).toEqual(finding("ok", "holds our key"));
});
