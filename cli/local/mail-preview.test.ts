import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../test/support/files.ts";
import { offlineSettings } from "../../test/support/offline-settings.ts";
import { startMailPreview } from "./mail-preview.ts";

test("shows the chosen mail, and an edit to a template at the next reload", async () => {
  const folder = scratchFolder({ "de/subject.hbs": "Erster Entwurf" });
  const preview = await startMailPreview(offlineSettings({ POSTPROOF_MAIL_TEMPLATES: folder }));
  onTestFinished(preview.stop);
  const page = async () => (await fetch(`${preview.url}/?language=de&method=code`)).text();

  expect(await page()).toMatch(/Erster Entwurf.*Der Code funktioniert einmal/s);
  writeFileSync(join(folder, "de/subject.hbs"), "Zweiter {{entwurf}}");
  expect(await page()).toMatch(/subject\.hbs:1: &quot;entwurf&quot; is not a value/);
});
