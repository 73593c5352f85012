import { EventEmitter } from "node:events";
import { type RelayedMail, startRelay } from "../../cli/local/relay.ts";
import type { Fault, Outage } from "../../lib/testing/faults.ts";
import type { Mail } from "../checker/history.ts";
import { type ApiFault, makeCertificate, startPostmark } from "./mail-api.ts";
import type { Note } from "./recorder.ts";

export const FIRST_ROUTE = "default";
export const SECOND_ROUTE = "backup";
/** Short, so that a stalled route holds a connection for seconds and not for most of a run. */
const TIMEOUT_SECONDS = "4";

function readText(text: string) {
  const [, origin, token] = /(\S+)\/v\/(\w+)/.exec(text) ?? [];
  return {
    origin,
    token,
    code: /^\d{6}$/m.exec(text)?.[0],
    addresses: text.match(/[\w*+.]+@[\w.]*\w/g) ?? [],
  };
}

/** Reads only the few values that the rules need: a full MIME parser would cost more than the product does. */
function readMail({ to, raw }: RelayedMail): Mail {
  const message = raw.toString("latin1");
  const header = (name: string) => new RegExp(`^${name}:\\s+(\\S+)`, "im").exec(message)?.[1] ?? "";
  const [, encoding, part = ""] = /text\/plain.*?Encoding: (\S+)\r\n\r\n(.*?)\r\n--/s.exec(message) ?? [];
  return {
    is: "mail",
    route: FIRST_ROUTE,
    from: /^From:.*<(.+)>/im.exec(message)?.[1] ?? "",
    to,
    attemptId: header("X-Postproof-Attempt-ID"),
    messageId: header("Message-ID"),
    ...readText(
      encoding === "base64" ? Buffer.from(part, "base64").toString() : part.replaceAll("=\r\n", ""),
    ),
  };
}

/**
 * A faulty SMTP relay, and behind it a provider's API over HTTPS. Each has a port for each worker, so that a fault
 * can strike the one whose mail has just arrived.
 */
export async function startRoutes(workers: number, folder: string, note: Note) {
  // Listeners run after the route has the mail, and before it says so.
  const arrivals = new EventEmitter<{ mail: [mail: Mail, worker: number] }>().setMaxListeners(0);
  const certificate = await makeCertificate(folder);
  let greetingDelayMs = 0;

  async function startFor(worker: number) {
    function take(mail: Mail) {
      note(mail);
      arrivals.emit("mail", mail, worker);
    }
    const relay = await startRelay((relayed) => take(readMail(relayed)), {
      onConnect: (_session, greet) => void setTimeout(greet, greetingDelayMs).unref(),
    });
    const api = await startPostmark(certificate.tls, ({ from, to, headers, text }) => {
      const [attemptId = "", messageId = ""] = [
        headers.get("x-postproof-attempt-id"),
        headers.get("message-id"),
      ];
      take({
        is: "mail",
        route: SECOND_ROUTE,
        from: from.address,
        to,
        attemptId,
        messageId,
        ...readText(text),
      });
    });
    note({ is: "credential", text: api.apiKey });
    const settings = {
      POSTPROOF_ROUTES: `${FIRST_ROUTE},${SECOND_ROUTE}`,
      SMTP_URL: relay.url,
      POSTPROOF_SMTP_TIMEOUT_SECONDS: TIMEOUT_SECONDS,
      ...api.settings("BACKUP__"),
      BACKUP__POSTPROOF_MAIL_CA_FILE: certificate.file,
      BACKUP__POSTPROOF_SMTP_TIMEOUT_SECONDS: TIMEOUT_SECONDS,
    };
    return { relay, api, settings };
  }

  const ofWorkers = await Promise.all(Array.from({ length: workers }, (_, worker) => startFor(worker)));
  const relays = ofWorkers.map(({ relay }) => relay);

  function dropConnections() {
    for (const relay of relays) relay.dropConnections();
  }

  return {
    arrivals,
    dropConnections,
    /** For each worker. */
    settings: ofWorkers.map(({ settings }) => settings),
    openConnections: () => relays.reduce((sum, relay) => sum + relay.openConnections(), 0),
    setOutage: (outage: Outage | undefined) => Promise.all(relays.map((relay) => relay.setOutage(outage))),
    setApiFault: (fault: ApiFault | undefined) =>
      Promise.all(ofWorkers.map(({ api }) => api.setFault(fault))),
    /** Only at the relay: an API takes mail for any mailbox. */
    setFault(email: string, fault: Fault | undefined) {
      if (fault?.kind === "reject") note({ is: "refused", email });
      for (const relay of relays) relay.setFault(email, fault);
    },
    delayGreeting(milliseconds: number) {
      greetingDelayMs = milliseconds;
      dropConnections();
    },
    stop: () => Promise.all(ofWorkers.flatMap(({ relay, api }) => [relay.stop(), api.stop()])),
  };
}
