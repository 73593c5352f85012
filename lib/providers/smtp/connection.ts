import { Readable } from "node:stream";
import SMTPConnection, { type SMTPConnectionSendInfo } from "nodemailer/lib/smtp-connection";
import { isLoopback } from "../../base/loopback.ts";
import type { SmtpRoute } from "../../config/routes.ts";

/** One SMTP session. Each step rejects as soon as the session ends, for whatever reason. */
export class RelayConnection {
  readonly #smtp: SMTPConnection;
  readonly #credentials: { user: string; pass: string };
  #rejectStep: (error: Error) => void = () => {};
  takesUtf8Addresses = false;
  isSecure = false;

  constructor(route: SmtpRoute) {
    const { host, port, secure, user, password } = route.SMTP_URL;
    this.#credentials = { user: route.SMTP_USER ?? user, pass: route.SMTP_PASSWORD ?? password };
    const timeout = route.POSTPROOF_SMTP_TIMEOUT_SECONDS * 1000;
    this.#smtp = new SMTPConnection({
      host,
      port,
      secure,
      // Without this, nodemailer would send the password in clear text to a relay that offers no STARTTLS.
      requireTLS: Boolean(this.#credentials.user) && !isLoopback(host),
      // No certificate names a loopback address, and nobody can listen in on one.
      tls: { rejectUnauthorized: !isLoopback(host) },
      connectionTimeout: timeout,
      greetingTimeout: timeout,
      socketCloseTimeout: 0,
    });
    this.#smtp.on("error", (error) => this.#rejectStep(error));
    // nodemailer ends the session before it reports a 421, which is the better cause.
    this.#smtp.once("end", () =>
      queueMicrotask(() => this.#rejectStep(new Error("The connection was closed"))),
    );
  }

  get isOpen() {
    return !this.#smtp.destroyed;
  }

  #step<T>(start: (done: (error?: Error | null, result?: T) => void) => void): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#rejectStep = reject;
      start((error, result) => (error ? reject(error) : resolve(result as T)));
    });
  }

  /** Connects, secures the session and signs in. */
  async open(): Promise<void> {
    await this.#step((done) => this.#smtp.connect(done));
    this.takesUtf8Addresses = /[ -]SMTPUTF8\b/i.test(this.#smtp.lastServerResponse || "");
    this.isSecure = this.#smtp.secure;
    if (this.#credentials.user) await this.#step((done) => this.#smtp.login({ ...this.#credentials }, done));
  }

  /** `onHandOver` runs once the relay is ready for the message, and may still abort the session. */
  send(from: string, to: string, message: Buffer, onHandOver: () => void): Promise<SMTPConnectionSendInfo> {
    const socket = this.#smtp._socket || undefined;
    const stream = new Readable({
      read() {
        onHandOver();
        if (this.destroyed) return;
        // The message and its final dot leave in one packet.
        socket?.cork();
        setImmediate(() => socket?.uncork());
        this.push(message);
        this.push(null);
      },
    });
    return this.#step((done) => this.#smtp.send({ from, to: [to] }, stream, done));
  }

  /** Closes the socket at once. A step under way rejects with `cause`. */
  abort(cause: string) {
    this.#rejectStep(new Error(cause));
    this.#smtp.close();
  }

  quit() {
    this.#smtp.quit();
    this.#smtp.close();
  }
}
