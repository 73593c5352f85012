import { readFileSync } from "node:fs";
import { OperatorError } from "../base/operator-error.ts";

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
