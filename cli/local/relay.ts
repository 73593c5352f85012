import { EventEmitter, once } from "node:events";
import type { Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import { domainToASCII } from "node:url";
import { SMTPServer, type SMTPServerOptions, type SMTPServerSession } from "smtp-server";
import { parseAddress } from "../../lib/base/address.ts";
import type { Fault, Outage } from "../../lib/testing/faults.ts";
import { type Behaviour, behaviourOf } from "./outages.ts";
import { freePort, LOOPBACK } from "./ports.ts";

export type RelayedMail = { from: string; to: string[]; raw: Buffer };
export type Relay = Awaited<ReturnType<typeof startRelay>>;

const refusal = (reply: string) =>
  Object.assign(new Error(reply.slice(4)), { responseCode: Number(reply.slice(0, 3)) });

const stageOf = (fault: Fault) =>
  fault.at ?? (fault.kind === "defer" || fault.kind === "reject" ? "recipient" : "data");

export function identityOf(recipient: string) {
  const address = parseAddress(recipient);
  return "fault" in address ? recipient : address.identity;
}

const domainOf = (recipient: string) => `@${domainToASCII(recipient.slice(recipient.lastIndexOf("@") + 1))}`;

/**
 * An SMTP server on loopback that hands each mail to `deliver`, and misbehaves on request. It takes any
 * password. Text that `deliver` returns is the reply.
 * `serverOptions` go to smtp-server, such as `{ hideSMTPUTF8: true }`.
 */
export async function startRelay(
  deliver: (mail: RelayedMail) => unknown,
  serverOptions: SMTPServerOptions = {},
) {
  const faults = new Map<string, Fault>();
  const tries = new Map<string, number>();
  const socketsByPort = new Map<number | undefined, Socket>();
  // STARTTLS takes every listener off a socket, so none tells us that it has closed.
  function openConnections() {
    for (const [port, socket] of socketsByPort) if (socket.destroyed) socketsByPort.delete(port);
    return socketsByPort.size;
  }
  const changes = new EventEmitter().setMaxListeners(0);
  const seen = { connections: 0, failedSignIns: 0 };
  let outage: Behaviour = {};
  let takenAt: number[] = [];

  const faultOf = (to: string) => outage.fault ?? faults.get(identityOf(to)) ?? faults.get(domainOf(to));

  function dueFault(stage: Fault["at"], to: string) {
    const fault = faultOf(to);
    return fault && stageOf(fault) === stage && fault.times !== 0 ? fault : undefined;
  }

  function exceedsRate() {
    if (!outage.mailsPerSecond) return false;
    takenAt = takenAt.filter((at) => performance.now() - at < 1000);
    if (takenAt.length >= outage.mailsPerSecond) return true;
    takenAt.push(performance.now());
    return false;
  }

  /** Plays the recipient's fault for this stage, and otherwise runs `proceed`. */
  async function play(stage: Fault["at"], to: string, session: SMTPServerSession, proceed?: () => unknown) {
    const fault = dueFault(stage, to);
    if (!fault) return proceed?.();
    if (fault.times) fault.times -= 1;
    const socket = socketsByPort.get(session.remotePort);
    switch (fault.kind) {
      case "defer":
        throw refusal(fault.reply ?? "451 4.3.0 Try again later");
      case "reject":
        throw refusal(fault.reply ?? `550 5.1.1 <${to}>: no such user`);
      case "stall":
        while (faultOf(to) === fault) await once(changes, "change");
        return socket?.writable && proceed?.();
      case "drop":
        if (fault.delivered !== false) await proceed?.();
        return socket?.destroy();
    }
  }

  const { onConnect = (_session, greet) => greet(), ...otherOptions } = serverOptions;
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    onConnect(session, done) {
      if (outage.silent) return;
      const isFull = openConnections() > (outage.connections ?? Infinity);
      if (isFull) done(refusal("421 4.7.0 Too many connections from your host"));
      else onConnect(session, done);
    },
    onAuth({ username }, _session, done) {
      if (!outage.signIn) return done(null, { user: username });
      seen.failedSignIns++;
      done(refusal(outage.signIn));
    },
    onMailFrom(_address, session, done) {
      if (outage.signIn && !session.user) return done(refusal("530 5.7.0 Sign in first"));
      done(outage.sender ? refusal(outage.sender) : undefined);
    },
    onRcptTo({ address }, session, done) {
      tries.set(identityOf(address), (tries.get(identityOf(address)) ?? 0) + 1);
      play("recipient", address, session).then(() => done(), done);
    },
    onData(stream, session, done) {
      const from = session.envelope.mailFrom ? session.envelope.mailFrom.address : "";
      const to = session.envelope.rcptTo.map(({ address }) => address);
      buffer(stream)
        .then((raw) => {
          if (exceedsRate()) throw refusal(outage.reply ?? "550 Too many requests. Slow down.");
          // One reply stands for all recipients, so a fault of any of them spoils it.
          const struck = to.find((recipient) => dueFault("data", recipient));
          return play("data", struck ?? "", session, () => deliver({ from, to, raw }));
        })
        .then((reply) => done(null, typeof reply === "string" ? reply : undefined), done);
    },
    ...otherOptions,
  });
  // A client that hangs up in mid-mail is routine here.
  server.on("error", () => {});
  server.server.on("connection", (socket: Socket) => {
    const { remotePort } = socket.setNoDelay();
    seen.connections++;
    socketsByPort.set(remotePort, socket);
  });

  const port = await freePort();
  const listen = () => once(server.server.listen(port, LOOPBACK), "listening");
  const dropConnections = () => {
    for (const socket of socketsByPort.values()) socket.destroy();
  };

  /** Starts an outage, or with `undefined` ends it. Open connections drop, so that a pool notices. */
  async function setOutage(next: Outage | undefined) {
    outage = behaviourOf(next);
    if (next === "down" && server.server.listening) server.server.close();
    dropConnections();
    changes.emit("change");
    if (next !== "down" && !server.server.listening) await listen();
  }

  await listen();
  return {
    port,
    url: `smtp://${LOOPBACK}:${port}`,
    /** Sets the fault of a recipient or an `@domain`. `undefined` clears it, which lets a stalled mail through. */
    setFault(recipient: string, fault: Fault | undefined) {
      const key = recipient.startsWith("@") ? domainOf(recipient) : identityOf(recipient);
      if (fault) faults.set(key, { ...fault });
      else faults.delete(key);
      changes.emit("change");
    },
    setOutage,
    dropConnections,
    /** How often RCPT TO has named the recipient. */
    tries: (recipient: string) => tries.get(identityOf(recipient)) ?? 0,
    /** Counts since the start. */
    seen,
    openConnections,
    stop: () => setOutage("down"),
  };
}
