import { statSync } from "node:fs";
import { join } from "node:path";
import { OperatorError } from "../base/operator-error.ts";
import { listSettingFolder, readSettingPath, readSettingText } from "../config/setting-file.ts";
import { findTag, TAGS } from "../i18n/tags.ts";
import { PARTS, type Part } from "./compile-template.ts";

/** Without `language`, the file serves every language that has none of its own. */
export type TemplateFile = { path: string; source: string; part: Part; language: string | undefined };

const SETTING = "POSTPROOF_MAIL_TEMPLATES";
// Gmail clips a message at about 100 KB, which could hide the link.
const MAX_KILOBYTES = 100;

function readTemplate(folder: string, name: string, language?: string): TemplateFile {
  const path = join(folder, name);
  const part = PARTS.find((known) => `${known}.hbs` === name.toLowerCase());
  if (!part) throw new OperatorError(`Mail template ${path}: name it subject.hbs, text.hbs or html.hbs`);
  return { path, part, language, source: readSettingText(SETTING, path, MAX_KILOBYTES) };
}

function readLanguageFolder(folder: string, name: string): TemplateFile[] {
  const path = join(folder, name);
  const language = findTag(name);
  if (language) return listSettingFolder(SETTING, path).map((file) => readTemplate(path, file, language));
  throw new OperatorError(`Mail templates ${path}: name the folder after one of ${TAGS.join(", ")}`);
}

export function readTemplateFiles(folder: string): TemplateFile[] {
  const files = listSettingFolder(SETTING, folder).flatMap((name) =>
    readSettingPath(SETTING, join(folder, name), (path) => statSync(path).isDirectory())
      ? readLanguageFolder(folder, name)
      : readTemplate(folder, name),
  );
  for (const rivals of Map.groupBy(files, ({ part, language }) => `${language}/${part}`).values()) {
    if (rivals.length === 1) continue;
    const paths = rivals.map(({ path }) => path).join(" and ");
    throw new OperatorError(`Mail templates ${paths} are for the same language: keep one`);
  }
  return files;
}
