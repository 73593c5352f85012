import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { expect, test, vi } from "vitest";
import { offlineSettings } from "../../test/support/offline-settings.ts";
import { createRenderer } from "../mail/render.ts";
import { sampleMail } from "../mail/sample-mail.ts";
import { LANGUAGES_FOLDER } from "./tags.ts";

vi.mock("node:fs", { spy: true });

const filesRead = () =>
  vi
    .mocked(readFileSync)
    .mock.calls.map(([path]) => String(path))
    .filter((path) => dirname(path) === LANGUAGES_FOLDER)
    .map((path) => basename(path));

test("a language is read at its first use, and once", () => {
  const render = createRenderer(offlineSettings());
  expect(filesRead()).toEqual(["en.json"]);
  for (const locale of ["th", "th-TH", "en-GB", "tlh"]) render(sampleMail("both", locale));
  expect(filesRead()).toEqual(["en.json", "th.json"]);
});
