import type { AttemptStatus } from "../contract/states.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { lockUsers } from "../db/user-locks.ts";
import { type AttemptRef, type NewEvent, recordEvents } from "../events/record.ts";
import type { Outcome } from "../providers/outcome.ts";
import type { Services } from "../services.ts";
import { giveUpOvertaken, type Overtaken } from "./end-tries.ts";
import { backoffSeconds, MAX_TRIES, MAX_UNCERTAIN_TRIES, mailJob } from "./policy.ts";
import { suppressAddresses } from "./suppressions/suppress.ts";
import { type Ending, failAttempts, keepProviderIds, markSent, markWaiting } from "./transitions.ts";

export type FinishedTry = { claim: AttemptRef & { outboxId: string; leaseOwner: string }; outcome: Outcome };

type Released = {
  outboxId: string;
  attemptId: string;
  status: AttemptStatus;
  tries: number;
  uncertainTries: number;
  lastTry: boolean;
  bulk: boolean;
  ageSeconds: number;
};

/** Writes how each try ended. `lease_lost` means that the sweep, or an erasure, came first. */
export function recordOutcomes(services: Services, tries: FinishedTry[]) {
  return services.db.transaction(async (tx): Promise<("recorded" | "lease_lost" | Locked)[]> => {
    const busy = await lockUsers(
      tx,
      tries.map(({ claim }) => claim.userId),
    );
    const recorded = await settleTries(
      services,
      tx,
      tries.filter(({ claim }) => !busy.has(claim.userId)),
    );
    return tries.map((one) =>
      busy.has(one.claim.userId) ? LOCKED : recorded.has(one) ? "recorded" : "lease_lost",
    );
  });
}

/** Ends each lease that its claim still owns, and decides what becomes of the mail. The users are locked. */
export async function settleTries(services: Services, tx: Transaction, tries: FinishedTry[]) {
  const released = await releaseLeases(tx, tries);
  const recorded = new Set<FinishedTry>();
  const events: NewEvent[] = [];
  const sent: { id: string; providerMessageId?: string }[] = [];
  const sentAfterMoving: typeof sent = [];
  const failed: Ending<string>[] = [];
  const overtaken: Overtaken[] = [];
  const waiting: (Released & { id: string; reason: string })[] = [];

  for (const finished of tries) {
    const { claim: attempt, outcome } = finished;
    const row = released.get(`${attempt.outboxId} ${attempt.leaseOwner}`);
    if (!row) continue;
    recorded.add(finished);
    const isDone = row.status !== "sending";
    if (outcome.kind === "sent") {
      (isDone ? sentAfterMoving : sent).push({
        id: attempt.id,
        providerMessageId: outcome.providerMessageId,
      });
      events.push({ attempt, type: "delivery.sent", detail: outcome.detail });
      tx.afterCommit(() => services.counters.addDuration("seconds_to_send", row.ageSeconds));
      continue;
    }
    const cause = { attempt, reason: outcome.reason, detail: outcome.detail };
    if (outcome.kind === "uncertain") events.push({ ...cause, type: "delivery.uncertain" });

    // A try that is not repeated still has its cause in the history.
    if (outcome.kind !== "uncertain" && (isDone || (row.lastTry && outcome.kind === "retry"))) {
      events.push({ ...cause, type: "delivery.failed" });
    }
    if (isDone) continue;
    if (outcome.kind === "failed") failed.push(cause);
    else if (row.lastTry) overtaken.push({ attempt: { ...attempt, ...row } });
    else if (row.uncertainTries >= MAX_UNCERTAIN_TRIES) failed.push({ attempt, reason: "outcome_unknown" });
    else if (row.tries >= MAX_TRIES) failed.push({ ...cause, reason: "too_many_tries" });
    else {
      waiting.push({ ...row, id: attempt.id, reason: outcome.reason });
      if (outcome.kind === "retry") events.push({ ...cause, type: "delivery.retried" });
    }
  }

  recordEvents(services, tx, events);
  markSent(tx, sent);
  keepProviderIds(tx, sentAfterMoving);
  markWaiting(tx, waiting);
  await Promise.all([
    failAttempts(services, tx, failed).then((moved) =>
      suppressAddresses(
        services,
        tx,
        moved.flatMap(({ reason, ...cause }) => (reason === "mailbox_unknown" ? [{ ...cause, reason }] : [])),
      ),
    ),
    giveUpOvertaken(services, tx, overtaken),
    services.queue.add(
      tx,
      "mail",
      waiting.map((row) => mailJob(row, backoffSeconds(row.tries))),
    ),
  ]);
  return recorded;
}

async function releaseLeases(tx: Transaction, tries: FinishedTry[]) {
  const rows = await tx.query<Released & { owner: string }>(
    `update postproof.email_outbox o set
       lease_owner = null, lease_until = null,
       sent_at = case when t.kind = 'sent' or (
         select true from postproof.events e where e.attempt_id = o.aggregate_id and e.type like 'provider.%' limit 1
       ) then now() end,
       uncertain_tries = o.uncertain_tries + (t.kind = 'uncertain')::int
     from json_to_recordset($1) as t(id uuid, owner uuid, kind text)
     where o.id = t.id and o.lease_owner = t.owner
     returning o.id as "outboxId", t.owner, o.aggregate_id as "attemptId", o.tries, o.bulk,
       o.uncertain_tries as "uncertainTries", o.last_try as "lastTry",
       date_part('epoch', clock_timestamp() - o.created_at) as "ageSeconds",
       (select a.status from postproof.verification_attempts a where a.id = o.aggregate_id)`,
    [
      JSON.stringify(
        tries.map(({ claim, outcome }) => ({
          id: claim.outboxId,
          owner: claim.leaseOwner,
          kind: outcome.kind,
        })),
      ),
    ],
  );
  return new Map(rows.map((row) => [`${row.outboxId} ${row.owner}`, row]));
}
