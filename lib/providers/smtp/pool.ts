import type { Settings } from "../../config/settings.ts";
import { type Outcome, outcomeOfError, type SmtpError, type Stage } from "../outcome.ts";
import { RelayConnection } from "./connection.ts";
import { queueIdOf } from "./queue-id.ts";

export type Relay = {
  /** Makes one try, and never rejects. The caller bounds how many run at once. */
  send(to: string, message: Buffer, mayHandOver: () => boolean): Promise<Outcome>;
  /** Ends the tries under way, and closes every connection. */
  close(): void;
};

// Relays drop idle connections; closing them first spares the next mail a wasted try.
const MAX_IDLE_MS = 10_000;

/**
 * A pool of nodemailer's SMTP connections. nodemailer's own pool hides what the outbox must know:
 * whether the relay takes UTF-8 addresses, and whether a broken try had handed its message over.
 */
export function openRelay(settings: Settings): Relay {
  const idle: { connection: RelayConnection; since: number }[] = [];
  const busy = new Set<RelayConnection>();
  const timeoutSeconds = settings.POSTPROOF_SMTP_TIMEOUT_SECONDS;

  const reaper = setInterval(() => {
    while (idle[0] && performance.now() - idle[0].since > MAX_IDLE_MS) idle.shift()?.connection.quit();
  }, 1000).unref();

  function takeIdle(): RelayConnection | undefined {
    const connection = idle.pop()?.connection;
    return !connection || connection.isOpen ? connection : takeIdle();
  }

  async function send(to: string, message: Buffer, mayHandOver: () => boolean): Promise<Outcome> {
    const reused = takeIdle();
    const connection = reused ?? new RelayConnection(settings);
    busy.add(connection);
    const deadline = setTimeout(
      () => connection.abort(`No answer in ${timeoutSeconds} s`),
      timeoutSeconds * 1000,
    );
    let stage: Stage = "connecting";
    let withheld = false;
    try {
      if (!reused) await connection.open();
      let outcome: Outcome;
      if (!connection.takesUtf8Addresses && /\P{ASCII}/u.test(to)) {
        const detail = "The address is not ASCII, and the relay does not offer SMTPUTF8";
        outcome = { kind: "failed", reason: "smtputf8_unsupported", detail };
      } else {
        stage = "envelope";
        const info = await connection.send(settings.MAIL_FROM.address, to, message, () => {
          withheld = !mayHandOver();
          if (withheld) connection.abort("The lease ran out");
          else stage = "handed_over";
        });
        outcome = {
          kind: "sent",
          detail: info.response,
          providerMessageId: queueIdOf(info.response) ?? info.serverMessageId,
        };
      }
      idle.push({ connection, since: performance.now() });
      return outcome;
    } catch (error) {
      connection.abort("The try failed");
      return withheld ? { kind: "retry", reason: "lease_lost" } : outcomeOfError(error as SmtpError, stage);
    } finally {
      clearTimeout(deadline);
      busy.delete(connection);
    }
  }

  return {
    send,
    close() {
      clearInterval(reaper);
      for (const { connection } of idle.splice(0)) connection.quit();
      for (const connection of busy) connection.abort("The worker stopped");
    },
  };
}
