import type { Caller } from "../base/caller.ts";
import type { MailProvider } from "../contract/states.ts";
import { createBatcher } from "../db/batcher.ts";
import { generic } from "../providers/generic/reports.ts";
import { mailgun } from "../providers/mailgun/reports.ts";
import { postmark } from "../providers/postmark/reports.ts";
import type { Adapter, Posted, Refused } from "../providers/report.ts";
import { resend } from "../providers/resend/reports.ts";
import { sendgrid } from "../providers/sendgrid/reports.ts";
import { ses } from "../providers/ses/reports.ts";
import type { Services } from "../services.ts";
import { type ReceivedReport, recordReports } from "./record-reports.ts";
import { noteIfOfTestMail } from "./test-mail.ts";

const ADAPTERS: Record<MailProvider, Adapter> = { ses, postmark, sendgrid, mailgun, resend, generic };

type Received = { recorded: number; ignored: number } | Refused | { refused: "provider_off" };

/** Checks a provider's call by that provider's own scheme, and records the reports in it. */
export function createReportReceiver(services: Services) {
  const { settings, log, counters } = services;
  const readers = new Map(Object.entries(ADAPTERS).map(([name, adapter]) => [name, adapter(settings)]));
  const record = createBatcher((set: ReceivedReport[]) => recordReports(services, set));

  return async (provider: string, posted: Posted, caller: Caller): Promise<Received> => {
    const reading =
      (await readers.get(provider)?.(posted, services)) ?? ({ refused: "provider_off" } as const);
    if ("refused" in reading) {
      // The name is the caller's own text unless it is a provider's.
      const facts = { provider: readers.has(provider) ? provider : undefined, reason: reading.refused };
      counters.add("report.refused", reading.refused);
      log.warn({ event: "report.refused", correlation_id: caller.correlationId, ...facts });
      return reading;
    }
    const results = await Promise.all(
      reading.map(async (report) => {
        if (!report) return "ignored";
        return (await noteIfOfTestMail(services.db, report))
          ? "recorded"
          : record({ ...report, provider, caller });
      }),
    );
    const recorded = results.filter((result) => result === "recorded").length;
    const ignored = results.length - recorded;
    if (ignored > 0) counters.add("report.ignored", provider, ignored);
    return { recorded, ignored };
  };
}
