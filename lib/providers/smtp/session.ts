import { Socket } from "node:net";
import { Readable } from "node:stream";
import SMTPConnection, {
  type SMTPConnectionAuth,
  type SMTPConnectionOptions,
  type SMTPConnectionSendInfo,
} from "nodemailer/lib/smtp-connection";
import { extensionsOf } from "./extensions.ts";

export type SessionOptions = {
  smtp: SMTPConnectionOptions & { host: string; port: number };
  /** Absent where the relay needs no sign-in. */
  auth: SMTPConnectionAuth | undefined;
};

/** One SMTP session. Each step rejects as soon as the session ends, for whatever reason. */
export class Session {
  readonly #options: SessionOptions;
  readonly #socket = new Socket();
  readonly #smtp: SMTPConnection;
  #rejectStep: (error: Error) => void = () => {};
  #bytesBeforeSend = 0;
  extensions = new Set<string>();
  isSecure = false;
  /** How many mails it has begun. The relay may have dropped it since the last. */
  mails = 0;

  constructor(options: SessionOptions, onEnd: () => void) {
    this.#options = options;
    this.#smtp = new SMTPConnection({ ...options.smtp, connection: this.#socket, socketCloseTimeout: 0 });
    this.#socket.on("error", (error) => this.#rejectStep(error));
    this.#smtp.on("error", (error) => this.#rejectStep(error));
    this.#smtp.once("end", () => {
      this.#socket.destroy();
      // nodemailer ends the session before it reports a 421, which is the better cause.
      queueMicrotask(() => this.#rejectStep(new Error("The connection was closed")));
      onEnd();
    });
  }

  /** Whether the relay has said anything since `send` began. */
  get hasAnswered() {
    return this.#socket.bytesRead > this.#bytesBeforeSend;
  }

  #step<T>(start: (done: (error?: Error | null, result?: T) => void) => void): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#rejectStep = reject;
      start((error, result) => (error ? reject(error) : resolve(result as T)));
    });
  }

  /** Connects, secures the session and signs in. */
  async open(): Promise<void> {
    const { smtp, auth } = this.#options;
    await this.#step((done) => this.#socket.connect(smtp.port, smtp.host, done));
    await this.#step((done) => this.#smtp.connect(done));
    this.extensions = extensionsOf(this.#smtp);
    this.isSecure = this.#smtp.secure;
    if (auth) await this.#step((done) => this.#smtp.login({ ...auth }, done));
  }

  /** `onHandOver` runs once the relay is ready for the message, and may still abort the session. */
  send(from: string, to: string, message: Buffer, onHandOver: () => void): Promise<SMTPConnectionSendInfo> {
    const socket = this.#socket;
    this.#bytesBeforeSend = socket.bytesRead;
    this.mails++;
    const stream = new Readable({
      read() {
        onHandOver();
        if (this.destroyed) return;
        // Without TLS, the message and its final dot then leave in one packet.
        socket.cork();
        setImmediate(() => socket.uncork());
        this.push(message);
        this.push(null);
      },
    });
    return this.#step((done) => this.#smtp.send({ from, to: [to] }, stream, done));
  }

  /** Makes the session ready for another mail after a refusal. */
  reset(): Promise<unknown> {
    return this.#step((done) => this.#smtp.reset(done));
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
