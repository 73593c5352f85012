import { EventEmitter } from "node:events";
import { type RelayedMail, startRelay } from "../../cli/local/relay.ts";
import type { Fault, Outage } from "../../lib/testing/faults.ts";
import type { Mail } from "../checker/history.ts";
import type { Note } from "./recorder.ts";

/** Reads only the four values that the rules need: a full MIME parser would cost more than the product does. */
function readMail({ to, raw }: RelayedMail): Mail {
  const message = raw.toString("latin1");
  const header = (name: string) => new RegExp(`^${name}:\\s+(\\S+)`, "im").exec(message)?.[1] ?? "";
  const [, encoding, part = ""] = /text\/plain.*?Encoding: (\S+)\r\n\r\n(.*?)\r\n--/s.exec(message) ?? [];
  const text = encoding === "base64" ? Buffer.from(part, "base64").toString() : part;
  return {
    is: "mail",
    to,
    attemptId: header("X-Postproof-Attempt-ID"),
    messageId: header("Message-ID"),
    token: /\/v\/(\w+)$/m.exec(text)?.[1],
    code: /^\d{6}$/m.exec(text)?.[0],
  };
}

/** The faulty relay, with a port for each worker, so that a fault can strike the one whose mail has just arrived. */
export async function startRelays(workers: number, note: Note) {
  // Listeners run after the relay has the mail, and before it says 250.
  const arrivals = new EventEmitter<{ mail: [mail: Mail, worker: number] }>();
  let greetingDelayMs = 0;
  const relays = await Promise.all(
    Array.from({ length: workers }, (_, worker) =>
      startRelay(
        (relayed) => {
          const mail = readMail(relayed);
          note(mail);
          arrivals.emit("mail", mail, worker);
        },
        { onConnect: (_session, greet) => void setTimeout(greet, greetingDelayMs).unref() },
      ),
    ),
  );

  function dropConnections() {
    for (const relay of relays) relay.dropConnections();
  }

  return {
    arrivals,
    dropConnections,
    urls: relays.map((relay) => relay.url),
    openConnections: () => relays.reduce((sum, relay) => sum + relay.openConnections(), 0),
    setOutage: (outage: Outage | undefined) => Promise.all(relays.map((relay) => relay.setOutage(outage))),
    setFault(email: string, fault: Fault | undefined) {
      if (fault?.kind === "reject") note({ is: "refused", email });
      for (const relay of relays) relay.setFault(email, fault);
    },
    delayGreeting(milliseconds: number) {
      greetingDelayMs = milliseconds;
      dropConnections();
    },
    stop: () => Promise.all(relays.map((relay) => relay.stop())),
  };
}
