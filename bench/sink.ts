import { EventEmitter, once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";

export type Sink = Awaited<ReturnType<typeof startSink>>;
export type SunkMail = { to: string; text: string; at: number };

const END_OF_DATA = "\r\n.\r\n";
const REPLIES: Record<string, string> = {
  EHLO: "250-sink\r\n250-PIPELINING\r\n250-8BITMIME\r\n250 SMTPUTF8\r\n",
  DATA: "354 Go on\r\n",
  QUIT: "221 Bye\r\n",
};

/**
 * An SMTP server that accepts everything, after `delayMs`. It shares the cores with what is measured,
 * and a full server such as smtp-server would take a large share of them.
 */
export async function startSink({ delayMs = 0, keepMails = true } = {}) {
  const mails = new Map<string, SunkMail>();
  const arrivals = new EventEmitter();
  let count = 0;

  function converse(socket: Socket) {
    let [unread, to, inData] = ["", "", false];
    const accept = () => socket.write("250 Accepted\r\n");
    socket.setEncoding("latin1").on("error", () => {});
    socket.on("data", (chunk) => {
      unread += chunk;
      let replies = "";
      for (;;) {
        const ending = inData ? END_OF_DATA : "\r\n";
        const end = unread.indexOf(ending);
        if (end < 0) break;
        const text = unread.slice(0, end);
        unread = unread.slice(end + ending.length);
        if (inData) {
          if (keepMails) mails.set(to, { to, text, at: performance.now() });
          arrivals.emit(String(++count));
          if (delayMs) setTimeout(accept, delayMs);
          else accept();
          inData = false;
        } else {
          const verb = text.slice(0, 4);
          if (verb === "RCPT") to = text.slice(text.indexOf("<") + 1, text.indexOf(">"));
          inData = verb === "DATA";
          replies += REPLIES[verb] ?? "250 OK\r\n";
        }
      }
      if (replies) socket.write(replies);
    });
    socket.write("220 sink\r\n");
  }

  const server = createServer({ noDelay: true }, converse);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `smtp://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** The last mail to each address. */
    mails,
    count: () => count,
    setDelay(milliseconds: number) {
      delayMs = milliseconds;
    },
    /** Resolves once `total` mails have come since the start. */
    async untilCount(total: number) {
      if (count < total) await once(arrivals, String(total), { signal: AbortSignal.timeout(600_000) });
    },
    /** What `pattern` captures in the address's mail, with quoted-printable's line breaks and `=` undone. */
    find(to: string, pattern: RegExp): string {
      const found = pattern.exec(mails.get(to)?.text.replaceAll("=\r\n", "").replaceAll("=3D", "=") ?? "");
      if (!found?.[1]) throw new Error(`no mail to ${to} matches ${pattern}`);
      return found[1];
    },
    stop: () => void server.close(),
  };
}
