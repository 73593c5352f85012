import type { SmtpRoute } from "../../config/routes.ts";
import type { Settings } from "../../config/settings.ts";
import { REFUSALS_OF_US } from "../../contract/route-reasons.ts";
import { providerHeaders } from "../headers.ts";
import { createMessageWriter } from "../message.ts";
import { type Outcome, outcomeOfError, type SmtpError, type Stage } from "../outcome.ts";
import type { Transport, TryControl } from "../transport.ts";
import { RelayConnection } from "./connection.ts";
import { queueIdOf } from "./queue-id.ts";

// Relays drop idle connections; closing them first spares the next mail a wasted try.
const MAX_IDLE_MS = 10_000;

/**
 * A pool of nodemailer's SMTP connections. nodemailer's own pool hides what the outbox must know:
 * whether the relay takes UTF-8 addresses, and whether a broken try had handed its message over.
 */
export function openSmtpTransport(route: SmtpRoute, settings: Settings): Transport {
  const writeMessage = createMessageWriter(route, settings);
  const idle: { connection: RelayConnection; since: number }[] = [];
  const busy = new Set<RelayConnection>();
  const timeoutSeconds = route.POSTPROOF_SMTP_TIMEOUT_SECONDS;

  const reaper = setInterval(() => {
    while (idle[0] && performance.now() - idle[0].since > MAX_IDLE_MS) idle.shift()?.connection.quit();
  }, 1000).unref();

  function takeIdle(): RelayConnection | undefined {
    const connection = idle.pop()?.connection;
    return !connection || connection.isOpen ? connection : takeIdle();
  }

  async function send(to: string, message: Buffer, control: TryControl): Promise<Outcome> {
    const reused = takeIdle();
    const connection = reused ?? new RelayConnection(route);
    busy.add(connection);
    control.onCutOff((cause) => busy.has(connection) && connection.abort(cause));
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
        control.onEnvelope?.();
        const info = await connection.send(settings.MAIL_FROM.address, to, message, () => {
          withheld = !control.mayHandOver();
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
    send: async (mail, control) =>
      send(mail.to, await writeMessage(mail, providerHeaders(route, mail)), control),
    async check() {
      const outcome = await send(settings.MAIL_FROM.address, Buffer.alloc(0), {
        mayHandOver: () => false,
        onCutOff() {},
      });
      return outcome.kind === "retry" && REFUSALS_OF_US.some((reason) => reason === outcome.reason)
        ? outcome
        : undefined;
    },
    connections: route.POSTPROOF_SMTP_CONNECTIONS,
    isIdempotent: route.POSTPROOF_MAIL_PROVIDER === "resend",
    close() {
      clearInterval(reaper);
      for (const { connection } of idle.splice(0)) connection.quit();
      for (const connection of busy) connection.abort("The worker stopped");
    },
  };
}
