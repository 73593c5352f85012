import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { OperatorError } from "../base/operator-error.ts";
import { decodeText } from "../config/decode-text.ts";
import { readSettingFile, readSettingPath } from "../config/setting-file.ts";
import { findLanguage, languages } from "../i18n/languages.ts";
import { PARTS, type Part } from "./compile-template.ts";

/** Without `language`, the file serves every language that has none of its own. */
export type TemplateFile = { path: string; source: string; part: Part; language: string | undefined };

const SETTING = "POSTPROOF_MAIL_TEMPLATES";
// Gmail clips a message at about 100 KB, which could hide the link.
const MAX_KILOBYTES = 100;
// What editors, file managers and Kubernetes mounts leave in a folder.
const LITTER = /^\.|~$|^(thumbs\.db|desktop\.ini|readme(\.\w+)?)$/i;

const entriesOf = (folder: string) =>
  readSettingPath(SETTING, folder, (path) => readdirSync(path)).filter((name) => !LITTER.test(name));

function readTemplate(folder: string, name: string, language?: string): TemplateFile {
  const path = join(folder, name);
  const part = PARTS.find((known) => `${known}.hbs` === name.toLowerCase());
  if (!part) throw new OperatorError(`Mail template ${path}: name it subject.hbs, text.hbs or html.hbs`);
  const source = decodeText(readSettingFile(SETTING, path, MAX_KILOBYTES));
  if (source.includes("\ufffd") || source.includes("\0"))
    throw new OperatorError(`Mail template ${path}: save it as UTF-8`);
  return { path, part, language, source: source.replace(/\r\n?/g, "\n") };
}

function readLanguageFolder(folder: string, name: string): TemplateFile[] {
  const path = join(folder, name);
  const language = findLanguage(name);
  if (language) return entriesOf(path).map((file) => readTemplate(path, file, language.tag));
  const tags = languages.map(({ tag }) => tag).join(", ");
  throw new OperatorError(`Mail templates ${path}: name the folder after one of ${tags}`);
}

export function readTemplateFiles(folder: string): TemplateFile[] {
  const files = entriesOf(folder).flatMap((name) =>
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
