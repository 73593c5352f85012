import { format } from "node:util";
import pino from "pino";
import { memoizeLast } from "../base/memoize.ts";
import { scrub } from "../base/redact.ts";

export type Log = pino.Logger;

// Past this much unread output, lines are dropped: a stuck log reader must not stop the mail.
const MAX_BUFFERED_BYTES = 16 * 1024 * 1024;
// A write for each line would cost a tenth of a busy worker's time.
const IN_BLOCKS = { minLength: 48 * 1024, maxWrite: 64 * 1024, periodicFlush: 50 };

// A set logs hundreds of lines in one millisecond.
const stampAt = memoizeLast(pino.stdTimeFunctions.isoTime as (millisecond: number) => string);
const timestamp = () => stampAt(Date.now());

/** Given text, the destination would copy its whole block for each line that it adds. */
function standardOutput(): pino.DestinationStream {
  const output = pino.destination({
    sync: false,
    contentMode: "buffer",
    maxLength: MAX_BUFFERED_BYTES,
    ...IN_BLOCKS,
  });
  // Its types know only text.
  return { write: (line) => output.write(Buffer.from(line) as unknown as string) };
}

/** JSON lines, on standard output unless another destination is given. */
export function createLog(destination = standardOutput()): Log {
  return pino({ timestamp, formatters: { level: (level) => ({ level }) } }, destination);
}

/** Next.js writes plain text to the console, with no way to turn that off, and its errors can quote a link. */
export function sendConsoleTo(log: Log) {
  const levels = { debug: "debug", log: "debug", info: "info", warn: "warn", error: "error" } as const;
  for (const [method, level] of Object.entries(levels)) {
    Reflect.set(console, method, (...parts: unknown[]) => log[level](scrub(format(...parts))));
  }
}
