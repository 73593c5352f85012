import { isLoopback } from "../../lib/base/loopback.ts";
import { scrub } from "../../lib/base/redact.ts";
import { isSmtpRoute } from "../../lib/config/routes.ts";
import type { Settings } from "../../lib/config/settings.ts";
import { outcomeOfError, type SmtpError, type Stage } from "../../lib/providers/outcome.ts";
import { Session } from "../../lib/providers/smtp/session.ts";
import { openSessionOptions } from "../../lib/providers/smtp/session-options.ts";
import { type Finding, fault, ok, warning } from "./finding.ts";

const FAULTS: Record<string, [what: string, fix: string]> = {
  relay_unreachable: [
    "does not answer",
    "Check the host and port in SMTP_URL, and that no firewall blocks them. A port that starts with TLS needs smtps://.",
  ],
  relay_tls: [
    "cannot be reached over TLS",
    "Use smtp:// for port 587 and smtps:// for port 465, with the host name on the relay's certificate. For a private authority, set NODE_EXTRA_CA_CERTS.",
  ],
  relay_auth: [
    "refuses our sign-in",
    "Set SMTP_USER and SMTP_PASSWORD to the SMTP credentials that your provider gave you.",
  ],
  sender_refused: [
    "refuses our sender",
    "Verify the address or domain of MAIL_FROM with your provider, or change MAIL_FROM.",
  ],
};

/** Begins a mail to the sender's own address as a worker would, and hangs up before its first byte. */
export async function checkRelay(settings: Settings): Promise<Finding[]> {
  const [route] = settings.routes;
  if (!isSmtpRoute(route)) return [];
  const { host, port, user, password } = route.SMTP_URL;
  const { address } = settings.MAIL_FROM;
  const relay = `${host}:${port}`;
  const connection = new Session(openSessionOptions(route, settings), () => {});
  const seconds = route.POSTPROOF_SMTP_TIMEOUT_SECONDS;
  const deadline = setTimeout(() => connection.abort(`No answer in ${seconds} s`), seconds * 1000);
  let stage = "connecting" as Stage;
  try {
    await connection.open();
    stage = "envelope";
    await connection.send(address, address, Buffer.alloc(0), () => {
      stage = "handed_over";
      connection.abort("The check is over");
    });
  } catch (error) {
    const outcome = outcomeOfError(error as SmtpError, stage);
    const detail = scrub(outcome.detail ?? "", [password, route.SMTP_PASSWORD]);
    const known = outcome.kind === "retry" && FAULTS[outcome.reason];
    if (known) return [fault(`${relay} ${known[0]} (${detail}).`, known[1])];
    // A refusal of the recipient alone is no finding: a sender's address need not have a mailbox.
    if (outcome.kind === "retry") {
      return [
        warning(
          `${relay} takes no mail just now (${detail}).`,
          "Try again. If it lasts, check your provider's quota.",
        ),
      ];
    }
  } finally {
    clearTimeout(deadline);
    connection.abort("The check is over");
  }

  const steps = [
    connection.isSecure ? "speaks TLS" : "answers",
    (route.SMTP_USER ?? user) && "accepts our sign-in",
    "takes our sender",
  ];
  const findings = [ok(`${relay} ${new Intl.ListFormat("en-GB").format(steps.filter(Boolean))}.`)];
  if (!connection.isSecure && !isLoopback(host)) {
    findings.push(
      warning(
        "Links and codes travel to the relay in clear text.",
        "Use a relay that offers STARTTLS, or smtps://.",
      ),
    );
  }
  if (!connection.extensions.has("SMTPUTF8")) {
    findings.push(
      warning(
        "Mail to an address such as zoë@… will fail.",
        "Use a relay that offers SMTPUTF8, if your users have such addresses.",
      ),
    );
  }
  return findings;
}
