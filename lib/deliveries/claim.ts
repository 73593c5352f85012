import { randomUUID } from "node:crypto";
import { codeCharges } from "../budgets/kinds.ts";
import { peekBudgets } from "../budgets/peek.ts";
import type { Method } from "../contract/states.ts";
import type { Transaction } from "../db/database.ts";
import { lockUsersOfAttempts } from "../db/user-locks.ts";
import { ATTEMPT_REF_COLUMNS, type AttemptRef, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { openSlots } from "./pace.ts";
import { LEASE_SECONDS, MAX_WAIT_HOURS, type MailJob, mailJob, PRIORITY } from "./policy.ts";
import { suppressionReasonOf } from "./suppressions/suppress.ts";
import { failAttempts, withholdAttempts } from "./transitions.ts";

/** The right to make one try of one mail, and all that the try needs. */
export type Claim = AttemptRef & {
  outboxId: string;
  leaseOwner: string;
  tries: number;
  bulk: boolean;
  traceparent: string | null;
  seed: string;
  tokenDigest: string;
  email: string;
  addressKey: string;
  method: Method;
  locale: string | null;
  lifetimeSeconds: number;
  requestedAt: Date;
  /** Its slot under the cap on mails per second, by `performance.now()`. */
  notBefore?: number;
};

export type Claimed = {
  claims: Claim[];
  /** Whether any job was taken, and whether none that is due was left. */
  took: boolean;
  drained: boolean;
  /** True where it is worth asking again in `POSTPONE_SECONDS`: a job was put back, or the cap held mail back. */
  postponed: boolean;
};

/** How long a mail steps aside for its user's lock, or for a live claim on that user's older mail. */
export const POSTPONE_SECONDS = 0.05;

/** Takes due jobs and leases their rows: at most `free`, and of them at most `background` retries and bulk mails. */
export function claimMail(services: Services, room: { free: number; background: number }): Promise<Claimed> {
  const { queue } = services;
  const cap = services.settings.routes[0].POSTPROOF_MAILS_PER_SECOND;
  return services.db.transaction(async (tx) => {
    const slots = cap === undefined ? undefined : await openSlots(tx, cap);
    const free = Math.min(room.free, slots?.count ?? room.free);
    if (free === 0) return { claims: [], took: false, drained: false, postponed: true };
    const jobs = await queue.take<MailJob>(tx, "mail", { batchSize: free, minPriority: PRIORITY.fresh });
    const spare = Math.min(free - jobs.length, room.background);
    const background =
      spare > 0
        ? await queue.take<MailJob>(tx, "mail", { batchSize: spare, maxPriority: PRIORITY.retry })
        : [];
    jobs.push(...background);
    const drained = background.length < spare;
    if (jobs.length === 0) return { claims: [], took: false, drained, postponed: false };

    const attemptIds = jobs.map((job) => job.data.attempt_id);
    const lockedIds = new Set(await lockUsersOfAttempts(tx, attemptIds));
    const claims = await lease(tx, [...lockedIds]);
    const claimedIds = new Set(claims.map((claim) => claim.id));
    const unclaimedIds = attemptIds.filter((id) => !claimedIds.has(id));
    const [postponed] = await Promise.all([
      settleUnclaimed(services, tx, unclaimedIds, lockedIds),
      addLinksWhereCodesAreSpent(services, tx, claims),
      slots?.fill(claims),
    ]);
    recordEvents(
      services,
      tx,
      claims.map((attempt) => ({ attempt, type: "delivery.claimed" })),
    );
    return { claims, took: true, drained, postponed };
  });
}

const HAS_WAITED_TOO_LONG = `a.created_at < now() - interval '${MAX_WAIT_HOURS} hours'`;

function lease(tx: Transaction, attemptIds: string[]): Promise<Claim[]> {
  return tx.query<Claim>(
    `with claimed as (
       update postproof.verification_attempts a
       set status = 'sending', expires_at = now() + v.lifetime_seconds * interval '1 second'
       from postproof.verifications v
       where a.id = any($1) and v.id = a.verification_id and a.status = 'queued' and not ${HAS_WAITED_TOO_LONG}
         and ${suppressionReasonOf("v.address_key")} is null
         and not exists (
           select from postproof.verification_attempts older
           where older.user_id = a.user_id and older.id <> a.id and (
             select o.lease_owner is not null from postproof.email_outbox o where o.aggregate_id = older.id)
           offset 0)
       returning ${ATTEMPT_REF_COLUMNS}, a.seed, a.token_digest as "tokenDigest", a.created_at as "requestedAt",
         v.email, v.address_key as "addressKey", v.method, v.locale, v.lifetime_seconds as "lifetimeSeconds"
     )
     update postproof.email_outbox o
     set lease_owner = $2, lease_until = now() + interval '${LEASE_SECONDS} seconds', tries = o.tries + 1
     from claimed where o.aggregate_id = claimed.id
     returning claimed.*, o.id as "outboxId", o.lease_owner as "leaseOwner", o.tries, o.bulk, o.traceparent`,
    [attemptIds, randomUUID()],
  );
}

/** A job whose mail no longer waits is dropped. Other mail fails, as suppressed or too old, or gets its job back. */
async function settleUnclaimed(
  services: Services,
  tx: Transaction,
  attemptIds: string[],
  lockedIds: Set<string>,
) {
  if (attemptIds.length === 0) return false;
  const waiting = await tx.query<
    AttemptRef & { outboxId: string; bulk: boolean; tries: number; old: boolean; suppression: string | null }
  >(
    `select ${ATTEMPT_REF_COLUMNS}, o.id as "outboxId", o.bulk, o.tries, ${HAS_WAITED_TOO_LONG} as old,
       ${suppressionReasonOf("v.address_key")} as suppression
     from postproof.verification_attempts a
     join postproof.verifications v on v.id = a.verification_id
     join postproof.email_outbox o on o.aggregate_id = a.id
     where a.id = any($1) and a.status = 'queued'`,
    [attemptIds],
  );
  const {
    old = [],
    suppressed = [],
    postponed = [],
  } = Object.groupBy(waiting, (row) => {
    if (!lockedIds.has(row.id)) return "postponed";
    return row.suppression ? "suppressed" : row.old ? "old" : "postponed";
  });
  await Promise.all([
    withholdAttempts(
      services,
      tx,
      suppressed.map((attempt) => ({
        attempt,
        reason: "suppressed",
        detail: attempt.suppression ?? undefined,
      })),
    ),
    failAttempts(
      services,
      tx,
      old.map((attempt) => ({ attempt, reason: "waited_too_long" })),
    ),
    services.queue.add(
      tx,
      "mail",
      postponed.map((row) => mailJob({ ...row, attemptId: row.id }, POSTPONE_SECONDS)),
    ),
  ]);
  return postponed.length > 0;
}

/** Otherwise a stranger's wrong guesses would lock the owner of the address out. */
async function addLinksWhereCodesAreSpent({ settings }: Services, tx: Transaction, claims: Claim[]) {
  const codeOnly = claims.filter((claim) => claim.method === "code");
  const waits = await peekBudgets(
    settings,
    tx,
    codeOnly.map((claim) => codeCharges(claim.addressKey)),
  );
  for (const [index, claim] of codeOnly.entries()) if (waits[index]) claim.method = "both";
}
