import type { Caller } from "../base/caller.ts";
import { scrub } from "../base/redact.ts";
import type { AttemptStatus } from "../contract/states.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { type NewEvent, recordEvents } from "../events/record.ts";
import type { Report } from "../providers/report.ts";
import type { Services } from "../services.ts";
import { locateReported, providerIdOf, type Reported } from "./locate-reported.ts";
import { markBounced, markReported } from "./reported-transitions.ts";
import { type SuppressionCause, suppressAddresses } from "./suppressions/suppress.ts";

export type ReceivedReport = Report & { caller: Caller };

type Said = { type: string; reason?: string | null; detail?: string | null };
type Standing = { status: AttemptStatus; tries: number; said: Said[] };

// A provider tries for days, and each deferral may be worded anew.
const MAX_DEFERRALS = 10;

/** Whether a report adds to what the provider has said. This alone makes repeats and late arrivals harmless. */
function isNews({ type, reason, detail }: Said, said: Said[]): boolean {
  const same = said.filter((earlier) => earlier.type === type);
  if (type === "provider.accepted") return said.length === 0;
  if (type !== "provider.deferred") return !same.some((earlier) => (earlier.reason ?? undefined) === reason);
  const isOver = said.some((earlier) => earlier.type !== type && earlier.type !== "provider.accepted");
  return (
    !isOver &&
    same.length < MAX_DEFERRALS &&
    !same.some((earlier) => (earlier.detail ?? undefined) === detail)
  );
}

function eventOf(attempt: Reported, { type, reason, detail, caller }: ReceivedReport): NewEvent {
  const localPart = attempt.email.slice(0, attempt.email.lastIndexOf("@"));
  return {
    attempt,
    type,
    caller,
    reason: type === "provider.bounced" ? reason : undefined,
    // A bounce may quote the mail, whose code is no longer known here.
    detail: scrub(detail ?? "", [localPart]).replace(/(?<![\w.-])\d{6}(?![\w-])/g, "***") || undefined,
  };
}

/**
 * Adds each report to its attempt's history. Any report shows that the provider has the mail, so no repeat of it
 * leaves; a bounce fails the attempt. None confirms anything, and the link goes on working.
 */
export function recordReports(services: Services, reports: ReceivedReport[]) {
  return services.db.transaction(async (tx): Promise<("recorded" | "ignored" | Locked)[]> => {
    const targets = await locateReported(tx, reports);
    const standings = await readStandings(
      tx,
      targets.flatMap((attempt) => (attempt?.locked ? [attempt.id] : [])),
    );
    const events: NewEvent[] = [];
    const firstHeard: { id: string; providerMessageId?: string }[] = [];
    const suppressions: SuppressionCause[] = [];

    const results = reports.map((report, index) => {
      const attempt = targets[index];
      if (!attempt) return "ignored";
      if (!attempt.locked) return LOCKED;
      const standing = standings.get(attempt.id);
      // Mail that was never tried cannot be with a provider.
      if (!standing?.tries) return "ignored";
      const event = eventOf(attempt, report);
      if (!isNews(event, standing.said)) return "ignored";

      if (standing.said.length === 0) {
        const id = providerIdOf(report);
        const isSafe = !id?.toLowerCase().includes(attempt.email.toLowerCase());
        firstHeard.push({ id: attempt.id, providerMessageId: isSafe ? id : undefined });
      }
      standing.said.push(event);
      events.push(event);
      if (event.type === "provider.complained") suppressions.push({ ...event, reason: "complaint" });
      // A mailbox whose owner has used the mail is not dead.
      else if (event.reason === "mailbox_unknown" && standing.status !== "confirmed") {
        suppressions.push({ ...event, reason: "mailbox_unknown" });
      }
      return "recorded";
    });

    recordEvents(services, tx, events);
    await Promise.all([
      markReported(tx, firstHeard),
      markBounced(
        services,
        tx,
        events.filter((event) => event.type === "provider.bounced"),
      ),
      suppressAddresses(services, tx, suppressions),
    ]);
    return results;
  });
}

async function readStandings(tx: Transaction, attemptIds: string[]): Promise<Map<string, Standing>> {
  if (attemptIds.length === 0) return new Map();
  const rows = await tx.query<Standing & { id: string }>(
    `select a.id, a.status, (select o.tries from postproof.email_outbox o where o.aggregate_id = a.id),
       (select coalesce(json_agg(json_build_object('type', e.type, 'reason', e.reason, 'detail', e.detail)), '[]')
        from postproof.events e where e.attempt_id = a.id and e.type like 'provider.%') as said
     from postproof.verification_attempts a where a.id = any($1)`,
    [attemptIds],
  );
  return new Map(rows.map((row) => [row.id, row]));
}
