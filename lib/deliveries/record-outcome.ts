import { a, o } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { bool, float, like, pick, text } from "../db/fields.ts";
import { type ResultOf, recordset, statement } from "../db/statement.ts";
import { type AttemptRef, announceEvents, type NewEvent, recordEvents } from "../events/record.ts";
import type { Outcome } from "../providers/outcome.ts";
import { type Lease, nameOfLease } from "../queue/leases.ts";
import { recordTries } from "../queue/record-tries.ts";
import type { Services } from "../services.ts";
import { giveUpOvertaken, type Overtaken } from "./end-tries.ts";
import { backoffSeconds, MAX_TRIES, mailJob, PRIORITY, REPEAT_AFTER_SECONDS } from "./policy.ts";
import { suppressAddresses } from "./suppressions/suppress.ts";
import {
  type AcceptedMail,
  type Ending,
  failAttempts,
  type GiveUpReason,
  keepProviderIds,
  markSent,
  markWaiting,
} from "./transitions.ts";

export type FinishedTry = {
  claim: AttemptRef & Lease & { route: string };
  outcome: Outcome;
  /** Its route takes no such mail now, and another does. */
  failsOver?: boolean;
  /** Its route honours an idempotency key, so that all of its tries together make at most one copy. */
  isIdempotent?: boolean;
  /** Only a route with SMTPUTF8 should take it next. */
  isPinned?: boolean;
};

const STATUS = "select a.status from postproof.verification_attempts a where a.id = o.aggregate_id";
const hasEvent = (condition: string) =>
  `(select true from postproof.events e where e.attempt_id = o.aggregate_id and ${condition} limit 1) is true`;

const RELEASE = statement(
  {
    takes: {
      ended: recordset({
        id: a.id,
        owner: o.id,
        kind: text(),
        route: text(),
        idempotent: bool(),
        reply: o.firstReply,
      }),
    },
    gives: {
      ...pick(o, "tries", "uncertainTries", "lastTry", "bulk"),
      outboxId: o.id,
      leaseOwner: like(o.id, "ended.owner"),
      ageSeconds: float("date_part('epoch', clock_timestamp() - o.created_at)"),
      status: like(a.status, STATUS),
    },
  },
  ({ ended }, columns) => `
    update postproof.email_outbox o set lease_owner = null, lease_until = null,
      sent_at = case when ended.kind = 'sent' or ((${STATUS}) <> 'sending' and ${hasEvent("e.type like 'provider.%'")})
        then now() end,
      first_reply = case o.tries when 1 then ended.reply end,
      uncertain_tries = o.uncertain_tries + (ended.kind = 'uncertain'
        and not (ended.idempotent and ${hasEvent("e.type = 'delivery.uncertain' and e.route = ended.route")}))::int
    from ${ended} where o.aggregate_id = ended.id and o.lease_owner = ended.owner returning ${columns}`,
);

/** Writes how each try ended. */
export const recordOutcomes = (services: Services, tries: FinishedTry[]) =>
  recordTries(services.db, tries, (tx, free) => settleTries(services, tx, free));

function secondsToNextTry({ outcome, failsOver, isIdempotent }: FinishedTry, row: ResultOf<typeof RELEASE>) {
  const mayBeACopy = outcome.kind === "uncertain" && !isIdempotent;
  // The last repeat keeps its distance even by another route, since one fault, of our own network, can strike both.
  if (failsOver && !(mayBeACopy && row.uncertainTries > 1)) return 0;
  return mayBeACopy ? REPEAT_AFTER_SECONDS[row.uncertainTries - 1] : backoffSeconds(row.tries);
}

/** Ends each lease that its claim still owns, and decides what becomes of the mail. The users are locked. */
export async function settleTries(services: Services, tx: Transaction, tries: FinishedTry[]) {
  const ended = tries.map(({ claim, outcome, isIdempotent = false }) => ({
    id: claim.id,
    owner: claim.leaseOwner,
    kind: outcome.kind,
    route: claim.route,
    idempotent: isIdempotent,
    reply: outcome.kind === "sent" ? (outcome.detail ?? "") : undefined,
  }));
  const released = new Map((await tx.run(RELEASE, { ended })).map((row) => [nameOfLease(row), row]));
  const recorded = new Set<FinishedTry>();
  const events: NewEvent[] = [];
  const sentAtFirstTry: NewEvent[] = [];
  const sent: AcceptedMail[] = [];
  const sentLate: AcceptedMail[] = [];
  const failed: Ending<GiveUpReason>[] = [];
  const overtaken: Overtaken[] = [];
  const waiting: { id: string; reason: string; job: ReturnType<typeof mailJob> }[] = [];

  for (const finished of tries) {
    const { claim: attempt, outcome } = finished;
    const { id, route } = attempt;
    const row = released.get(nameOfLease(attempt));
    if (!row) continue;
    recorded.add(finished);
    tx.afterCommit(() => services.counters.of(attempt.app).add("route.tries", `${route} ${outcome.kind}`));

    const isDone = row.status !== "sending";
    if (outcome.kind === "sent") {
      (isDone ? sentLate : sent).push({ id, providerMessageId: outcome.providerMessageId });
      (row.tries === 1 ? sentAtFirstTry : events).push({
        attempt,
        route,
        type: "delivery.sent",
        detail: outcome.detail,
      });
      tx.afterCommit(() => services.counters.of(attempt.app).addDuration("seconds_to_send", row.ageSeconds));
      continue;
    }
    const cause = { attempt, route, reason: outcome.reason, detail: outcome.detail };
    if (outcome.kind === "uncertain") events.push({ ...cause, type: "delivery.uncertain" });
    // A try that is not repeated still has its cause in the history.
    else if (isDone || (row.lastTry && outcome.kind === "retry"))
      events.push({ ...cause, type: "delivery.failed" });
    if (isDone) continue;

    if (outcome.kind === "failed") failed.push({ ...cause, reason: outcome.reason });
    else if (row.lastTry) overtaken.push({ attempt: { ...attempt, ...row }, route });
    else if (row.uncertainTries > REPEAT_AFTER_SECONDS.length)
      failed.push({ attempt, route, reason: "outcome_unknown" });
    else if (row.tries >= MAX_TRIES) failed.push({ ...cause, reason: "too_many_tries" });
    else {
      const job = mailJob({ ...attempt, ...row }, secondsToNextTry(finished, row));
      waiting.push({
        id,
        reason: outcome.reason,
        job: finished.isPinned ? { ...job, priority: PRIORITY.pinned } : job,
      });
      if (outcome.kind === "retry") events.push({ ...cause, type: "delivery.retried" });
    }
  }

  announceEvents(services, tx, sentAtFirstTry);
  recordEvents(services, tx, events);
  markSent(tx, sent);
  keepProviderIds(tx, sentLate);
  markWaiting(tx, waiting);
  await Promise.all([
    failAttempts(services, tx, failed).then((endings) =>
      suppressAddresses(
        services,
        tx,
        endings.flatMap(({ reason, ...cause }) =>
          reason === "mailbox_unknown" ? [{ ...cause, reason }] : [],
        ),
      ),
    ),
    giveUpOvertaken(services, tx, overtaken),
    services.queue.add(
      tx,
      "mail",
      waiting.map(({ job }) => job),
    ),
  ]);
  return recorded;
}
