import { setTimeout as sleep } from "node:timers/promises";
import { scrub } from "../../lib/base/redact.ts";
import { firstAppOf } from "../../lib/config/apps.ts";
import type { Route } from "../../lib/config/routes.ts";
import type { Settings } from "../../lib/config/settings.ts";
import type { MailProvider } from "../../lib/contract/states.ts";
import type { Sql } from "../../lib/db/database.ts";
import { newTestMailId, readTestMailReports } from "../../lib/deliveries/test-mail.ts";
import { createComposer } from "../../lib/mail/compose.ts";
import { sampleMail } from "../../lib/mail/sample-mail.ts";
import { openTransport } from "../../lib/providers/open-transport.ts";
import { REPORT_SETTING_OF } from "../../lib/providers/settings.ts";
import { type Finding, fault, ok, warning } from "./finding.ts";
import { faultOfRoute, titleOf } from "./routes.ts";

export type Sending = {
  to: string;
  waitSeconds: number;
  /** Is told when a wait begins. */
  onWait?(text: string): void;
};

const POLL_MS = 250;

/** The reports of a mail, once one of them says how it ended or the time is up. */
async function awaitReports(db: Sql, id: string, seconds: number) {
  const deadline = performance.now() + seconds * 1000;
  for (;;) {
    const reports = await readTestMailReports(db, id);
    const isOver = reports.some(({ type }) => type === "provider.delivered" || type === "provider.bounced");
    if (isOver || performance.now() >= deadline) return reports;
    await sleep(POLL_MS);
  }
}

async function checkReport(db: Sql, id: string, provider: MailProvider, settings: Settings, seconds: number) {
  const reports = await awaitReports(db, id, seconds);
  const bounce = reports.find(({ type }) => type === "provider.bounced");
  if (bounce) {
    return fault(
      `Its report came: the mail bounced (${bounce.reason || "no reason given"}).`,
      "Check the address, and read the bounce in the provider's log.",
    );
  }
  if (reports.some(({ type }) => type === "provider.delivered"))
    return ok("Its report came: the mail was delivered.");
  if (reports.length > 0) {
    return warning(
      `Its reports come, but none said in ${seconds} s that the mail was delivered.`,
      "Look in the inbox, and check that the provider reports deliveries.",
    );
  }
  return warning(
    `No report came in ${seconds} s.`,
    `Have the provider send its events to ${settings.defaultApp.PUBLIC_URL}/api/v1/provider-events/${provider}. If it does, look for report.refused in the web process's log.`,
  );
}

/** Sends the real mail, with a link and a code that prove nothing. `db` is absent where it cannot be used. */
export async function sendTestMail(route: Route, settings: Settings, sending: Sending, db: Sql | undefined) {
  const title = titleOf(route, settings);
  const id = newTestMailId();
  const app = firstAppOf(settings, route);
  const sample = {
    ...sampleMail("both", "en", app.name),
    to: sending.to,
    attemptId: id,
    outboxId: id,
    correlationId: `doctor-${id.slice(-8)}`,
  };
  const mail = createComposer(settings).compose(sample, route);
  const transport = openTransport(route, settings);
  const outcome = await transport
    .send(
      { ...mail, subject: `[Test of the route ${route.name}] ${mail.subject}` },
      { mayHandOver: () => true, onCutOff() {} },
    )
    .finally(transport.close);

  if (outcome.kind !== "sent") {
    const text = `${title} did not take the mail for this address (${outcome.reason}: ${scrub(outcome.detail ?? "")}).`;
    const refusal =
      faultOfRoute(route, title, outcome) ??
      (outcome.kind === "failed" ? fault : warning)(text, "Try again, with another address.");
    return { isTaken: false, findings: [refusal] };
  }
  const findings: Finding[] = [
    ok(
      `${title} took the mail with the reference ${sample.correlationId}. Look for it in the inbox. If its link does not begin with ${app.PUBLIC_URL}, turn click tracking off at the provider.`,
    ),
  ];
  // A plain relay reports in the generic format, if at all.
  const provider = route.POSTPROOF_MAIL_PROVIDER ?? "generic";
  if (!settings[REPORT_SETTING_OF[provider]]) {
    findings.push(ok(`No report is awaited, since ${REPORT_SETTING_OF[provider]} is not set.`));
  } else if (!db) {
    findings.push(
      warning("Its report was not awaited, since it comes through the database.", "Mend the database first."),
    );
  } else {
    sending.onWait?.(`${title} took the mail. Waiting up to ${sending.waitSeconds} s for its report…`);
    findings.push(await checkReport(db, id, provider, settings, sending.waitSeconds));
  }
  return { isTaken: true, findings };
}
