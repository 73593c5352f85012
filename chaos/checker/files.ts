import { createReadStream } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const linesOf = (folder: string, file: string) =>
  createInterface({ input: createReadStream(join(folder, file), { highWaterMark: 1 << 20 }) });
