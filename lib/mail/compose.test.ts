import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import * as fc from "fast-check";
import { dkimVerify } from "mailauth/lib/dkim/verify.js";
import { simpleParser } from "mailparser";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../../test/support/files.ts";
import { offlineSettings } from "../../test/support/offline-settings.ts";
import { METHODS } from "../contract/states.ts";
import { TAGS } from "../i18n/tags.ts";
import { createMessageWriter } from "../providers/message.ts";
import { createComposer } from "./compose.ts";
import { sampleMail } from "./sample-mail.ts";

const mail = { ...sampleMail("both", "en"), code: "004217", requestedAt: new Date("2027-03-04T05:06:07Z") };
const link = `https://verify.acme.test/v/${mail.token}`;

function compose(given = {}, changes = {}) {
  const settings = offlineSettings(given);
  const [route] = settings.routes;
  return createMessageWriter(
    route,
    settings,
  )(createComposer(settings).compose({ ...mail, ...changes }, route));
}
const received = async (...given) => simpleParser(await compose(...given));

test("says who asks, when, for how long, and what to do if it was not you", async () => {
  const { text, html, subject } = await received();
  expect(subject).toBe("Verify your email address for Acme");
  for (const part of [text, html]) {
    for (const fact of [
      "Acme",
      "March 4, 2027 at 05:06:07 UTC",
      "30 minutes",
      "Not you?",
      mail.correlationId,
    ]) {
      expect(part).toContain(fact);
    }
  }
  expect(html).not.toContain("<img");
});

test("carries the headers that identify it", async () => {
  const { headers, messageId, to, replyTo } = await received(
    { POSTPROOF_REPLY_TO: '"Help, Acme" <help@acme.test>' },
    { to: "zoë+o'neil@example.test", correlationId: "one\r\nBcc: other@example.test" },
  );
  expect(messageId).toBe(`<${mail.outboxId}@acme.test>`);
  expect(to.value).toEqual([{ address: "zoë+o'neil@example.test", name: "" }]);
  expect(replyTo.value).toEqual([{ address: "help@acme.test", name: "Help, Acme" }]);
  expect(Object.fromEntries(headers)).toMatchObject({
    "auto-submitted": "auto-generated",
    "x-correlation-id": "one Bcc: other@example.test",
    "x-postproof-attempt-id": mail.attemptId,
  });
});

test.each(TAGS)("in %s, the method decides what the mail has", async (tag) => {
  for (const method of METHODS) {
    const sample = sampleMail(method, tag);
    const raw = await compose({}, sample);
    expect(raw.toString("latin1")).toMatch(/^([ -~]{0,998}\r\n)+$/);
    const { text, html } = await simpleParser(raw);
    expect(html).toContain(`<html lang="${tag}"`);
    for (const part of [text.split("\n"), html]) {
      expect(part.includes(link)).toBe(method !== "code");
      expect(part.includes("482913")).toBe(method !== "link");
    }
  }
});

test("any name stays text, in the headers and in both parts", async () => {
  const odd = fc.constantFrom('"', "<b>", "\\", "=?utf-8?q?x?=", "{app}", "{{code}}", "é", "😀", ",", "a b");
  const name = fc.array(odd, { minLength: 1, maxLength: 30 }).map((pieces) => pieces.join(""));
  await fc.assert(
    fc.asyncProperty(name, async (app) => {
      const { subject, text, html } = await received({ POSTPROOF_APP_NAME: app });
      expect(subject).toBe(`Verify your email address for ${app}`);
      expect(text).toContain(app);
      expect(html.match(/<b>/g)).toHaveLength(3);
    }),
    { seed: 3, numRuns: 25 },
  );
});

test("shows the operator's logo, colour and support contact", async () => {
  const { html, text, from } = await received({
    MAIL_FROM: "Bücher & Söhne <verify@acme.test>",
    POSTPROOF_LOGO_FILE: "logo.PNG",
    POSTPROOF_ACCENT_COLOR: "FFD400",
    POSTPROOF_SUPPORT_CONTACT: "help@acme.test",
  });
  expect(from.value[0].name).toBe("Bücher & Söhne");
  expect(html).toContain('<img src="https://verify.acme.test/assets/logo" alt="Bücher &amp; Söhne"');
  expect(html).toMatch(/bgcolor="#ffd400".*color:#000000/);
  expect(html).toContain('href="mailto:help@acme.test"');
  expect(text).toContain("Contact support: help@acme.test");
});

test("asks Amazon SES not to rewrite any link", async () => {
  const { html } = await received({ POSTPROOF_MAIL_PROVIDER: "ses" });
  expect(html.match(/<a \S+/g)).toEqual(["<a ses:no-track", "<a ses:no-track"]);
  expect((await received()).html).not.toContain("ses:");
});

describe("DKIM", () => {
  const keySettings = (pem) => ({
    POSTPROOF_DKIM_KEY_FILE: join(scratchFolder({ "key.pem": pem }), "key.pem"),
    POSTPROOF_DKIM_SELECTOR: "mail",
  });

  test("another implementation accepts the signature", async () => {
    const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const pem = privateKey.export({ type: "pkcs8", format: "pem" });
    const record = `v=DKIM1; p=${publicKey.export({ type: "spki", format: "der" }).toString("base64")}`;
    const resolver = async (name) => (name === "mail._domainkey.acme.test" ? [[record]] : []);
    for (const locale of ["en", "ja"]) {
      const raw = await compose(keySettings(`\ufeff${pem.replaceAll("\n", "\r\n")}`), { locale });
      const { results } = await dkimVerify(raw, { resolver });
      expect(results.map(({ status }) => status.result)).toEqual(["pass"]);
    }
  });

  test("a bad key or half the settings stop start-up", () => {
    expect(() => compose(keySettings("not a key"))).toThrow(/key.pem is not an unencrypted RSA/);
    expect(() => compose({ POSTPROOF_DKIM_SELECTOR: "mail" })).toThrow(/needs both/);
  });
});
