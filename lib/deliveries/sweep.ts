import { DEFAULT_ROUTE } from "../contract/route-reasons.ts";
import { a, o, v } from "../db/aliases.ts";
import { bool, like, listOf, pick, text } from "../db/fields.ts";
import { statement } from "../db/statement.ts";
import { lockUsersOfAttempts, triesUserLock } from "../db/user-locks.ts";
import { attemptRef } from "../events/record.ts";
import { leaseFields } from "../queue/leases.ts";
import { replaceLostJobs } from "../queue/lost-jobs.ts";
import type { Services } from "../services.ts";
import { mailJob } from "./policy.ts";
import { settleTries } from "./record-outcome.ts";
import { failAttempts } from "./transitions.ts";
import { HAS_WAITED_TOO_LONG, IS_IN_DELIVERY, STILL_WAITING } from "./waiting.ts";

const SWEEP_SIZE = 250;

const LOCK_USERS_OF_DEAD = statement(
  { gives: { id: like(a.id, "dead.id") } },
  (_, columns) => `
    select ${columns} from (
      select o.aggregate_id as id, (select a.user_id from postproof.verification_attempts a where a.id = o.aggregate_id)
      from postproof.email_outbox o where o.lease_until < now() order by o.lease_until limit ${SWEEP_SIZE}
    ) dead where ${triesUserLock("dead.user_id")}`,
);

// The row lock keeps a late renewal from slipping in between this look and the release.
const STILL_DEAD = statement(
  {
    takes: { ids: listOf(a.id) },
    gives: {
      ...attemptRef,
      ...leaseFields,
      route: text(`coalesce((
        select e.route from postproof.history e where e.attempt_id = a.id and e.type = 'delivery.claimed'
        order by e.at desc limit 1), '${DEFAULT_ROUTE}')`),
    },
  },
  ({ ids }, columns) => `
    select ${columns} from postproof.email_outbox o
    join postproof.verification_attempts a on a.id = o.aggregate_id
    join postproof.verifications v on v.id = a.verification_id
    where o.aggregate_id = any(${ids}) and o.lease_until < now() for no key update of o`,
);

/** Ends the leases of workers that died. Nobody knows how far their tries got. True if there may be more. */
export function sweepDeadLeases(services: Services): Promise<boolean> {
  return services.db.transaction(async (tx) => {
    const ids = (await tx.run(LOCK_USERS_OF_DEAD, {})).map((row) => row.id);
    if (ids.length === 0) return false;
    const claims = await tx.run(STILL_DEAD, { ids });
    await settleTries(
      services,
      tx,
      claims.map((claim) => ({ claim, outcome: { kind: "uncertain", reason: "worker_lost" } })),
    );
    return claims.length === SWEEP_SIZE;
  });
}

const LOCK_USERS_OF_OLD = statement(
  { gives: pick(a, "id") },
  (_, columns) => `
    select ${columns} from (
      select * from postproof.verification_attempts where ${IS_IN_DELIVERY} order by created_at limit ${2 * SWEEP_SIZE}
    ) a where case when a.status = 'queued' and ${HAS_WAITED_TOO_LONG} then ${triesUserLock("a.user_id")} end`,
);

/** Ends the wait of mail that is too old. No claim does so while its routes rest. True if there may be more. */
export function sweepOldMail(services: Services): Promise<boolean> {
  return services.db.transaction(async (tx) => {
    const ids = (await tx.run(LOCK_USERS_OF_OLD, {})).map((row) => row.id);
    if (ids.length === 0) return false;
    const old = await tx.run(STILL_WAITING, { ids });
    await failAttempts(
      services,
      tx,
      old.map((attempt) => ({ attempt, reason: "waited_too_long" })),
    );
    services.queue.remove(
      tx,
      "mail",
      old.map((row) => mailJob(row)),
    );
    return old.length > 0;
  });
}

const LOOK_SIZE = 1000;

const PAGE_IN_DELIVERY = statement(
  {
    takes: { since: a.createdAt },
    gives: {
      ...pick(a, "id", "createdAt"),
      outboxId: o.id,
      isQueued: bool("a.status = 'queued'"),
      app: like(v.app, "select v.app from postproof.verifications v where v.id = a.verification_id"),
    },
  },
  ({ since }, columns) => `
    select ${columns} from (
      select id, status, verification_id, created_at from postproof.verification_attempts
      where ${IS_IN_DELIVERY} and created_at >= ${since} order by created_at limit ${LOOK_SIZE}) a,
    lateral (select * from postproof.email_outbox where aggregate_id = a.id limit 1) o
    order by a.created_at`,
);

/**
 * Gives a fresh job to waiting mail that lost its own. Each call looks at one page, so that a long backlog costs no
 * more than a short one, and gives the time where the next call starts.
 */
export function sweepLostJobs(services: Services, since = new Date(0)): Promise<Date | undefined> {
  return services.db.transaction(async (tx) => {
    const page = await tx.run(PAGE_IN_DELIVERY, { since });
    const queued = page.filter((row) => row.isQueued);
    const attemptIdOf = new Map(queued.map((row) => [row.outboxId, row.id]));
    const jobs = queued.map(({ outboxId, app }) => ({ id: outboxId, app }));
    await replaceLostJobs(services, tx, "mail", jobs, async (suspectIds) => {
      const ids = await lockUsersOfAttempts(
        tx,
        suspectIds.flatMap((id) => attemptIdOf.get(id) ?? []),
      );
      return (await tx.run(STILL_WAITING, { ids })).map((row) => mailJob(row));
    });
    return page.length === LOOK_SIZE ? page.at(-1)?.createdAt : undefined;
  });
}
