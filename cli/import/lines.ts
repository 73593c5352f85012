import { createReadStream, statSync } from "node:fs";
import { getBOMEncoding, labelToName, TextDecoder } from "@exodus/bytes/encoding.js";
import { OperatorError } from "../../lib/base/operator-error.ts";

export type TextFile = { path: string; encoding: string; bytes: number };

const CHUNK_BYTES = 16 * 1024;
const MAX_LINE_LENGTH = 1024 * 1024;
// A \r at the end of a chunk waits for the next, which may begin with its \n.
const LINE_END = /\r?\n|\r(?!$)/;

/** `encoding` counts only where the file has no byte-order mark. */
export function textFile(path: string, encoding = "utf-8"): TextFile {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new OperatorError(`There is no file ${path}.`);
  if (!stats.isFile())
    throw new OperatorError(`${path} is a folder or a pipe. Give a file: it may be read twice.`);
  if (!labelToName(encoding))
    throw new OperatorError("--encoding is a name such as windows-1252 or utf-16le.");
  return { path, encoding, bytes: stats.size };
}

/** The file's lines, some hundred at a time. `onRead` is told how many bytes are behind. */
export async function* linesOf(file: TextFile, onRead?: (bytes: number) => void): AsyncGenerator<string[]> {
  const stream = createReadStream(file.path, { highWaterMark: CHUNK_BYTES });
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let rest = "";
  for await (const chunk of stream) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? file.encoding);
    const lines = (rest + decoder.decode(chunk, { stream: true })).split(LINE_END);
    rest = lines.pop() ?? "";
    if (rest.length > MAX_LINE_LENGTH)
      throw new OperatorError(`${file.path} has a line of over 1 MB. Is it a CSV file?`);
    onRead?.(stream.bytesRead);
    yield lines;
  }
  yield [(rest + (decoder?.decode() ?? "")).replace(/\r$/, "")];
}
