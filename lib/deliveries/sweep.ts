import { lockUsersOfAttempts, triesUserLock } from "../db/user-locks.ts";
import { ATTEMPT_REF_COLUMNS } from "../events/record.ts";
import type { Services } from "../services.ts";
import { mailJob } from "./policy.ts";
import { type FinishedTry, settleTries } from "./record-outcome.ts";

const SWEEP_SIZE = 250;

/** Ends the leases of workers that died. Nobody knows how far their tries got. True if there may be more. */
export function sweepDeadLeases(services: Services): Promise<boolean> {
  return services.db.transaction(async (tx) => {
    const candidates = await tx.query<{ id: string }>(
      `select dead.id from (
         select o.id, (select a.user_id from postproof.verification_attempts a where a.id = o.aggregate_id)
         from postproof.email_outbox o where o.lease_until < now() order by o.lease_until limit ${SWEEP_SIZE}
       ) dead where ${triesUserLock("dead.user_id")}`,
    );
    if (candidates.length === 0) return false;
    // The row lock keeps a late renewal from slipping in between this look and the release.
    const claims = await tx.query<FinishedTry["claim"]>(
      `select ${ATTEMPT_REF_COLUMNS}, o.id as "outboxId", o.lease_owner as "leaseOwner"
       from postproof.email_outbox o
       join postproof.verification_attempts a on a.id = o.aggregate_id
       join postproof.verifications v on v.id = a.verification_id
       where o.id = any($1) and o.lease_until < now() for no key update of o`,
      [candidates.map((row) => row.id)],
    );
    await settleTries(
      services,
      tx,
      claims.map((claim) => ({ claim, outcome: { kind: "uncertain", reason: "worker_lost" } })),
    );
    return claims.length === SWEEP_SIZE;
  });
}

const FIRST_ID = "00000000-0000-0000-0000-000000000000";
const LOOK_SIZE = 1000;

type Waiting = { attemptId: string; outboxId: string; bulk: boolean; tries: number; queued: boolean };

/**
 * Gives a fresh job to waiting mail that lost its own, as after a partial restore. Each call looks at one page,
 * so that a long backlog costs no more than a short one, and gives the place where the next call starts.
 */
export function sweepLostJobs({ db, queue, log }: Services, after = FIRST_ID): Promise<string | undefined> {
  return db.transaction(async (tx) => {
    const page = await tx.query<Waiting>(
      `select a.id as "attemptId", o.id as "outboxId", o.bulk, o.tries, a.status = 'queued' as queued
       from (select id, status from postproof.verification_attempts
             where seed is not null and id > $1 order by id limit ${LOOK_SIZE}) a,
       lateral (select * from postproof.email_outbox where aggregate_id = a.id limit 1) o
       order by a.id`,
      [after],
    );
    const jobless = await queue.missing(
      tx,
      "mail",
      page.filter((row) => row.queued).map((row) => row.outboxId),
    );
    if (jobless.length > 0) {
      // A claim since the first look also leaves no job. Under the user's lock, the two can be told apart.
      const suspects = page.filter((row) => jobless.includes(row.outboxId)).map((row) => row.attemptId);
      const lockedIds = await lockUsersOfAttempts(tx, suspects);
      const waiting = await tx.query<Waiting>(
        `select a.id as "attemptId", o.id as "outboxId", o.bulk, o.tries from postproof.verification_attempts a
         join postproof.email_outbox o on o.aggregate_id = a.id where a.id = any($1) and a.status = 'queued'`,
        [lockedIds],
      );
      const lostIds = await queue.missing(
        tx,
        "mail",
        waiting.map((row) => row.outboxId),
      );
      const jobs = waiting.filter((row) => lostIds.includes(row.outboxId)).map((row) => mailJob(row));
      await queue.remove(tx, "mail", lostIds);
      await queue.add(tx, "mail", jobs);
      if (jobs.length > 0) tx.afterCommit(() => log.warn({ jobs: jobs.length }, "replaced lost jobs"));
    }
    return page.length === LOOK_SIZE ? page.at(-1)?.attemptId : undefined;
  });
}
