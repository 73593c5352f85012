import pino from "pino";

export type Log = pino.Logger;

// Past this much unread output, lines are dropped: a stuck log reader must not stop the mail.
const MAX_BUFFERED_BYTES = 16 * 1024 * 1024;

/** JSON lines, on standard output unless another destination is given. */
export function createLog(
  destination: pino.DestinationStream = pino.destination({ sync: false, maxLength: MAX_BUFFERED_BYTES }),
): Log {
  return pino(
    { timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    destination,
  );
}
