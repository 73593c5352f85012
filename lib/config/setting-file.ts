import { readdirSync, readFileSync } from "node:fs";
import { OperatorError } from "../base/operator-error.ts";
import { decodeText } from "./decode-text.ts";

// What editors, file managers and Kubernetes mounts leave in a folder.
const LITTER = /^\.|~$|^(thumbs\.db|desktop\.ini|readme(\.\w+)?)$/i;

/** Runs `read` on a path that `setting` names, and turns a failure into a message for the operator. */
export function readSettingPath<T>(setting: string, path: string, read: (path: string) => T): T {
  try {
    return read(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new OperatorError(`${setting}: ${path} cannot be read (${code})`);
  }
}

export function readSettingFile(setting: string, path: string, maxKilobytes: number): Buffer {
  const content = readSettingPath(setting, path, (file) => readFileSync(file));
  if (content.length <= maxKilobytes * 1024) return content;
  throw new OperatorError(`${setting}: ${path} is larger than ${maxKilobytes} KB`);
}

/** Text that people will read, so that a byte which cannot be decoded is a fault. Lines end in LF. */
export function readSettingText(setting: string, path: string, maxKilobytes: number): string {
  const text = decodeText(readSettingFile(setting, path, maxKilobytes));
  if (text.includes("\ufffd") || text.includes("\0"))
    throw new OperatorError(`${setting}: ${path}: save it as UTF-8`);
  return text.replace(/\r\n?/g, "\n");
}

export const listSettingFolder = (setting: string, folder: string) =>
  readSettingPath(setting, folder, (path) => readdirSync(path)).filter((name) => !LITTER.test(name));
