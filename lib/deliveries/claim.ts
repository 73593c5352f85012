import { randomUUID } from "node:crypto";
import { codeCharges } from "../budgets/kinds.ts";
import { peekBudgets } from "../budgets/peek.ts";
import { a, o, v } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { float, listOf, nullable, pick, present, text } from "../db/fields.ts";
import { type ResultOf, statement } from "../db/statement.ts";
import { lockUsersOfAttempts } from "../db/user-locks.ts";
import { announceEvents, attemptRef, recordEvents } from "../events/record.ts";
import {
  type Claimed,
  LEASE_END,
  leaseFields,
  leaseRenewal,
  NO_ROOM,
  NOT_YET,
  POSTPONE_SECONDS,
} from "../queue/leases.ts";
import type { Services } from "../services.ts";
import { mailJob } from "./policy.ts";
import { openSlots } from "./routes/pace.ts";
import { suppressionReasonOf } from "./suppressions/suppress.ts";
import { type Room, takeJobs } from "./take-jobs.ts";
import { failAttempts, withholdAttempts } from "./transitions.ts";
import { HAS_WAITED_TOO_LONG, STILL_WAITING } from "./waiting.ts";

const LEASE = statement(
  {
    takes: { ids: listOf(a.id), owner: o.leaseOwner, route: text() },
    gives: {
      ...attemptRef,
      ...leaseFields,
      ...pick(o, "tries", "bulk", "traceparent"),
      ...pick(
        v,
        "email",
        "addressKey",
        "purpose",
        "action",
        "maskedNewEmail",
        "method",
        "locale",
        "lifetimeSeconds",
      ),
      seed: present(a.seed),
      tokenDigest: a.tokenDigest,
      requestedAt: a.createdAt,
      route: text("a.route"),
      /** Why its last try failed, and how long ago this route first answered it so. */
      lastRefusal: a.reason,
      refusedSecondsAgo: nullable(
        float(`case when a.reason is not null then (
          select date_part('epoch', clock_timestamp() - min(e.at)) from postproof.events e
          where e.attempt_id = a.id and e.route = a.route and e.reason = a.reason) end`),
      ),
    },
  },
  ({ ids, owner, route }, columns) => `
    with claimed as (
      update postproof.verification_attempts a
      set status = 'sending', expires_at = now() + v.lifetime_seconds * interval '1 second'
      from postproof.verifications v
      where a.id = any(${ids}) and v.id = a.verification_id and a.status = 'queued' and not ${HAS_WAITED_TOO_LONG}
        and ${suppressionReasonOf("v.address_key")} is null
        and not exists (
          select from postproof.verification_attempts older
          where older.user_id = a.user_id and older.id <> a.id and (
            select o.lease_owner is not null from postproof.email_outbox o where o.aggregate_id = older.id)
          offset 0)
      returning a.*, ${route} as route
    )
    update postproof.email_outbox o set lease_owner = ${owner}, lease_until = ${LEASE_END}, tries = o.tries + 1,
      first_try_at = case o.tries when 0 then clock_timestamp() else o.first_try_at end,
      first_route = case o.tries when 0 then a.route else o.first_route end
    from claimed a, lateral (select * from postproof.verifications where id = a.verification_id limit 1) v
    where o.aggregate_id = a.id
    returning ${columns}`,
);

/** The right to make one try of one mail by one route, and all that the try needs. */
export type Claim = ResultOf<typeof LEASE> & {
  /** Its slot under the route's pace, by `performance.now()`. */
  notBefore?: number;
};

export const renewMailLeases = leaseRenewal("email_outbox", "lease_until");

/** Takes an app's due jobs, and leases their rows for `route`, which takes `mailsPerSecond` where that is limited. */
export function claimMail(
  services: Services,
  room: Room & { app: string; route: string; mailsPerSecond?: number },
): Promise<Claimed<Claim>> {
  const { route, mailsPerSecond } = room;
  return services.db.transaction(async (tx) => {
    const slots = mailsPerSecond === undefined ? undefined : await openSlots(tx, route, mailsPerSecond);
    const free = Math.min(room.free, slots?.count ?? room.free);
    if (free === 0) return NOT_YET;
    const { attemptIds, drained } = await takeJobs(services.queue, tx, { ...room, free });
    if (attemptIds.length === 0) return { ...NO_ROOM, drained };

    const lockedIds = await lockUsersOfAttempts(tx, attemptIds);
    const claims: Claim[] = await tx.run(LEASE, { ids: lockedIds, owner: randomUUID(), route });
    const claimedIds = new Set(claims.map((claim) => claim.id));
    const unclaimedIds = attemptIds.filter((id) => !claimedIds.has(id));
    slots?.fill(claims);
    const [postponed] = await Promise.all([
      settleUnclaimed(services, tx, unclaimedIds, new Set(lockedIds)),
      addLinksWhereCodesAreSpent(services, tx, claims),
    ]);
    const { first = [], later = [] } = Object.groupBy(
      claims.map((attempt) => ({ attempt, type: "delivery.claimed" as const, route })),
      ({ attempt }) => (attempt.tries === 1 ? "first" : "later"),
    );
    announceEvents(services, tx, first);
    recordEvents(services, tx, later);
    return { claims, took: true, drained, postponed };
  });
}

/**
 * A job whose mail no longer waits is dropped. Other mail fails, as suppressed or too old, or steps aside for its
 * user's lock, or for a live claim on that user's older mail.
 */
async function settleUnclaimed(services: Services, tx: Transaction, ids: string[], lockedIds: Set<string>) {
  if (ids.length === 0) return false;
  const {
    old = [],
    suppressed = [],
    postponed = [],
  } = Object.groupBy(await tx.run(STILL_WAITING, { ids }), (row) => {
    if (!lockedIds.has(row.id)) return "postponed";
    return row.suppression ? "suppressed" : row.isTooOld ? "old" : "postponed";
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
      postponed.map((row) => mailJob(row, POSTPONE_SECONDS)),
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
    codeOnly.map((claim) => codeCharges(claim)),
  );
  for (const [index, claim] of codeOnly.entries()) if (waits[index]) claim.method = "both";
}
