import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/files.ts";
import { offlineSettings } from "../../test/support/offline-settings.ts";
import { OperatorError } from "../base/operator-error.ts";
import { createRenderer } from "./render.ts";
import { sampleMail } from "./sample-mail.ts";

const rendererOf = (files) =>
  createRenderer(
    offlineSettings({ POSTPROOF_MAIL_TEMPLATES: scratchFolder(files), POSTPROOF_APP_NAME: "A&B <i>" }),
  );

test("a language's own file wins over the shared one, which wins over the built-in one", () => {
  const render = rendererOf({
    "subject.hbs": "Shared",
    "PT_br/Subject.hbs": "\ufeffOlá, {{ app_name }}\r\n",
    "PT_br/.DS_Store": "",
    "de/html.hbs": "<p>{{app_name}} {{link}} {{code}}</p>",
    "de/text.hbs": "{{app_name}}\r\n{{link}}\r\n{{code}}\r\n",
  });
  expect(render(sampleMail("both", "pt-BR")).subject).toBe("Olá, A&B <i>");
  expect(render(sampleMail("code", "de-AT"))).toMatchObject({
    subject: "Shared",
    html: "<p>A&amp;B &lt;i&gt;  482913</p>",
    text: "A&B <i>\n\n482913\n",
  });
  expect(render(sampleMail("both", "fr")).text).toContain("Ouvrez ce lien");
});

test.each([
  [{ "de/html.hbs": "{{link}}\n{{code}}\n{{lnik}}" }, /de.html\.hbs:3: "lnik" is not a value/],
  [{ "html.hbs": "{{#if link}}\n{{else}}\n{{cod}}{{/if}}" }, /html\.hbs:3: "cod"/],
  [{ "html.hbs": "\n{{link}\n" }, /html\.hbs:2: Parse error/],
  [{ "html.hbs": "\n{{#if link}}{{/unless}}" }, /html\.hbs:2: if doesn't match unless/],
  [{ "html.hbs": "\n{{#if link}}" }, /html\.hbs:2: the file ends before/],
  [{ "html.hbs": "{{link}}{{code}}\n{{{email}}}" }, /html\.hbs:2: values are always escaped/],
  [{ "html.hbs": "{{> header}}" }, /html\.hbs:1: a template can use only/],
  [{ "html.hbs": "{{#each words}}{{/each}}" }, /html\.hbs:1: a template can use only/],
  [{ "html.hbs": "{{link}}" }, /html\.hbs: it must show {{code}}/],
  [{ "text.hbs": "Open {{link}}.\n{{code}}" }, /text\.hbs: it must show {{link}} alone on a line/],
  [{ "subject.hbs": "{{code}} is your code" }, /subject\.hbs: relays log subjects/],
  [{ "subject.hbs": "\n" }, /subject\.hbs: it is empty/],
  [{ "subject.hbs": Buffer.from("Grüße", "latin1") }, /subject\.hbs: save it as UTF-8/],
  [{ "html.hbs": "x".repeat(200_000) }, /larger than 100 KB/],
  [{ "de/body.html": "" }, /body\.html: name it subject\.hbs, text\.hbs or html\.hbs/],
  [{ "german/subject.hbs": "Hallo" }, /german: name the folder after one of .* de,/],
  [{ "de/subject.hbs": "Hallo", "de-AT/subject.hbs": "Servus" }, /are for the same language/],
])("a broken template stops start-up: %#", (files, message) => {
  expect(() => rendererOf(files)).toThrow(OperatorError);
  expect(() => rendererOf(files)).toThrow(message);
});

test.each(["utf8", "utf16le"])("a template saved on Windows in %s reads like a clean one", (encoding) => {
  const source = "Grüße\n{{link}}\n{{code}}\n";
  const saved = Buffer.from(`\ufeff${source.replaceAll("\n", "\r\n")}`, encoding);
  const textOf = (file) => rendererOf({ "text.hbs": file })(sampleMail("both", "en")).text;
  expect(textOf(saved)).toBe(textOf(source));
});

test("a folder that is not there stops start-up", () => {
  const settings = offlineSettings({ POSTPROOF_MAIL_TEMPLATES: `${scratchFolder()}/missing` });
  expect(() => createRenderer(settings)).toThrow(/POSTPROOF_MAIL_TEMPLATES: .*missing cannot be read/);
});

test("a template that knows nothing of notices or actions serves all other mail", () => {
  const render = rendererOf({
    "subject.hbs":
      "{{#if purpose.notice}}Now {{new_email}}{{else}}{{#if purpose.change}}Moving{{else}}Ours{{/if}}{{/if}}",
    "text.hbs": "Ours\n{{link}}\n{{code}}",
    "html.hbs": "Ours {{action}} {{link}} {{code}}",
  });
  const partsOf = (purpose) => {
    const { subject, text, html } = render(sampleMail("both", "en", undefined, purpose));
    return [subject, text.startsWith("Ours"), html.startsWith("Ours")];
  };
  expect(["signup", "change", "reverify", "notice"].map(partsOf)).toEqual([
    ["Ours", true, true],
    ["Moving", true, true],
    ["Ours", false, true],
    ["Now f***@new.example.test", false, false],
  ]);
  expect(() => rendererOf({ "subject.hbs": "Confirm {{action}}" })).toThrow("{{action}} cannot stand in one");
});

test("a notice also speaks the app's own language, since a thief may have chosen the other", () => {
  const render = createRenderer(offlineSettings({ POSTPROOF_DEFAULT_LOCALE: "de" }));
  const notice = (locale) => render(sampleMail("both", locale, undefined, "notice"));
  const { subject, text, html } = notice("en");
  expect(subject).toBe(`Your email address for Acme was changed / ${notice("de").subject}`);
  for (const part of [text, html]) expect(part).toMatch(/changed to f\*.*geändert.*Not you\?.*sofort/s);
  expect(notice("de").subject).not.toContain("/");
  expect(notice("ar").subject).toContain(`/ \u2068${notice("de").subject}\u2069`);
  expect(render(sampleMail("both", "en", undefined, "change")).subject).not.toContain("/");
});
