import { randomUUID } from "node:crypto";
import { codeCharges } from "../budgets/kinds.ts";
import { peekBudgets } from "../budgets/peek.ts";
import { a, o, v } from "../db/aliases.ts";
import type { Transaction } from "../db/database.ts";
import { bool, float, listOf, nullable, pick, present, text } from "../db/fields.ts";
import { type ResultOf, statement } from "../db/statement.ts";
import { lockUsersOfAttempts } from "../db/user-locks.ts";
import { announceEvents, recordEvents } from "../events/record.ts";
import {
  type Claimed,
  LEASE_END,
  type Lease,
  leaseRenewal,
  NO_ROOM,
  NOT_YET,
  POSTPONE_SECONDS,
} from "../queue/leases.ts";
import type { Services } from "../services.ts";
import { mailJob } from "./policy.ts";
import { openSlots } from "./routes/pace.ts";
import { type Room, takeJobs } from "./take-jobs.ts";
import { failAttempts, RESTART_LIFETIME, withholdAttempts } from "./transitions.ts";
import { waitingAmong, waitingMail } from "./waiting.ts";

const READ = statement(
  {
    takes: { ids: listOf(a.id), route: text() },
    gives: {
      ...waitingMail,
      ...pick(o, "traceparent"),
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
      /** Another mail of its user is under a live claim. */
      isBehind: bool(`exists (
        select from postproof.verifications own,
        lateral (select id from postproof.verification_attempts where verification_id = own.id offset 0) other
        where own.user_id = a.user_id and case when other.id <> a.id then (
          select o.lease_owner is not null from postproof.email_outbox o where o.aggregate_id = other.id) end
        offset 0)`),
      /** Why its last try failed, and how long ago this route first answered it so. */
      lastRefusal: a.reason,
      refusedSecondsAgo: nullable(
        float(`case when a.reason is not null then (
          select date_part('epoch', clock_timestamp() - min(e.at)) from postproof.events e
          where e.attempt_id = a.id and e.route = next_try.route and e.reason = a.reason) end`),
      ),
    },
  },
  ({ ids, route }, columns) =>
    `select ${columns} from (select ${route} as route) next_try, ${waitingAmong(ids)}`,
);
type Waiting = ResultOf<typeof READ>;

const LEASE = statement(
  { takes: { ids: listOf(a.id), owner: o.leaseOwner, route: text() } },
  ({ ids, owner, route }) => `
    with claimed as (
      update postproof.verification_attempts a set status = 'sending', ${RESTART_LIFETIME}
      where a.id = any(${ids}) and a.status = 'queued' returning a.id
    )
    update postproof.email_outbox o set lease_owner = ${owner}, lease_until = ${LEASE_END}, tries = o.tries + 1,
      first_try_at = case o.tries when 0 then clock_timestamp() else o.first_try_at end,
      first_route = case o.tries when 0 then ${route} else o.first_route end
    from claimed where o.aggregate_id = claimed.id`,
);

/** The right to make one try of one mail by one route, and all that the try needs. */
export type Claim = Waiting &
  Lease & {
    route: string;
    /** Its slot under the route's pace, by `performance.now()`. */
    notBefore?: number;
  };

export const renewMailLeases = leaseRenewal(
  { table: "email_outbox", keyColumn: "aggregate_id", endColumn: "lease_until" },
  (claim: Claim) => claim.id,
);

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

    const [lockedIds, waiting] = await Promise.all([
      lockUsersOfAttempts(tx, attemptIds),
      tx.run(READ, { ids: attemptIds, route }),
    ]);
    // A job whose mail no longer waits is simply dropped.
    const { ready = [], ...unready } = sortOut(waiting, new Set(lockedIds));
    const leaseOwner = randomUUID();
    const claims: Claim[] = ready.map((mail) => ({ ...mail, leaseOwner, route, tries: mail.tries + 1 }));
    tx.write(LEASE, { ids: claims.map(({ id }) => id), owner: leaseOwner, route });
    slots?.fill(claims);
    await Promise.all([settle(services, tx, unready), addLinksWhereCodesAreSpent(services, tx, claims)]);
    const { first = [], later = [] } = Object.groupBy(
      claims.map((attempt) => ({ attempt, type: "delivery.claimed" as const, route })),
      ({ attempt }) => (attempt.tries === 1 ? "first" : "later"),
    );
    announceEvents(services, tx, first);
    recordEvents(services, tx, later);
    return { claims, took: true, drained, postponed: unready.postponed !== undefined };
  });
}

/** Mail steps aside for its user's lock, and for a live claim on that user's other mail. */
const sortOut = (waiting: Waiting[], lockedIds: Set<string>) =>
  Object.groupBy(waiting, (mail) => {
    if (!lockedIds.has(mail.id)) return "postponed";
    if (mail.suppression) return "suppressed";
    return mail.isTooOld ? "old" : mail.isBehind ? "postponed" : "ready";
  });

async function settle(
  services: Services,
  tx: Transaction,
  { suppressed = [], old = [], postponed = [] }: ReturnType<typeof sortOut>,
) {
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
