import { expect, test } from "vitest";
import { BLOG } from "../../test/support/apps.ts";
import { scratchFolder } from "../../test/support/files.ts";
import { offlineSettings } from "../../test/support/offline-settings.ts";
import { OperatorError } from "../base/operator-error.ts";
import { createRenderer } from "../mail/render.ts";
import { sampleMail } from "../mail/sample-mail.ts";

const rendererOf = (files) =>
  createRenderer(offlineSettings({ ...BLOG, POSTPROOF_WORDING: scratchFolder(files) }));
const english = (messages) => ({ "en.json": JSON.stringify(messages) });

test("a sentence changes for its own app and language alone, and stays text", () => {
  const render = rendererOf({
    "en.json":
      '\ufeff{\r\n  // Ours\r\n  "mail.subject": "Join {app}",\r\n  "mail.button": "<b>Let\'s go",\r\n}',
    "DE_de.JSON": Buffer.from('\ufeff{"mail.subject": "Grüße"}', "utf16le"),
    ".DS_Store": "",
  });
  const { subject, html } = render(sampleMail("both", "en"));
  expect(subject).toBe("Join Acme");
  expect(html).toContain("&lt;b&gt;Let&#x27;s go");
  expect(html).toContain("Verify your email address");
  expect(render(sampleMail("both", "de")).subject).toBe("Grüße");
  expect(render(sampleMail("both", "fr")).subject).toContain("adresse");
  expect(render(sampleMail("both", "en", "blog")).subject).toBe("Verify your email address for Oak Blog");
});

test.each([
  [english({ "mail.subjct": "Hi" }), /en\.json: "mail.subjct" .* did you mean "mail.subject"/],
  [english({ "mail.subject": "Hi {App}" }), /"mail.subject" cannot use {App}: it has only {app}/],
  [english({ "mail.button": "{app}" }), /it has no placeholders/],
  [english({ "mail.subject": "Hi {app" }), /"mail.subject" has a broken placeholder .* for {app}/],
  [english({ "mail.subject": "Hi {{app}}" }), /has a broken placeholder/],
  [english({ "mail.subject": "Hi app}" }), /has a brace that would be shown/],
  [english({ "mail.subject": "L'{app}" }), /write ’/],
  [english({ "mail.subject": "{app, date}" }), /must use {app} as the original does/],
  [english({ "mail.enterCode": "{method, select, boht {A} other {B}}" }), /"boht" .* choose from both/],
  [english({ "duration.hours": "{count, plural, few {A} other {B}}" }), /"few" .* one, other/],
  [english({ "mail.button": " ", "mail.heading": 7 }), /"mail.button" needs .*\n.*"mail.heading" needs/],
  [{ "en.json": '{\n"mail.button": “Go”}' }, /en\.json: invalid character .* at 2:16/],
  [{ "en.json": "[]" }, /en\.json: write it as {/],
  [{ "de.json": Buffer.from('{"mail.button":"Grüße"}', "latin1") }, /de\.json: save it as UTF-8/],
  [{ "english.json": "{}" }, /english\.json: name it TAG\.json/],
  [{ "en.json.txt": "{}" }, /name it TAG\.json/],
  [{ "de.json": "{}", "de-AT.json": "{}" }, /are both for de: keep one/],
])("%j stops the start", (files, message) => {
  expect(() => rendererOf(files)).toThrow(OperatorError);
  expect(() => rendererOf(files)).toThrow(message);
});
