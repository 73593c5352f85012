import { execFile } from "node:child_process";
import { promisify } from "node:util";

export const run = promisify(execFile);
export const isRoot = process.getuid?.() === 0;
