import type { Caller } from "../base/caller.ts";
import { parseRequestId } from "../base/ids.ts";
import { codeCharges, type RateLimited } from "../budgets/kinds.ts";
import { spendBudgets } from "../budgets/spend.ts";
import { isFinal } from "../contract/states.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { revokeAttempts, UNFINISHED } from "../deliveries/transitions.ts";
import { type NewEvent, noteStrayProof, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { enqueueWebhooks } from "../webhooks/enqueue.ts";
import { attemptsOfUsers, type StoredAttempt } from "./attempts-of-users.ts";
import { closeVerifications } from "./close.ts";
import { type Located, locateAndLock, userIdsOf } from "./locate.ts";
import { codeDigest, parseCode, parseToken } from "./proofs.ts";

/** As typed: a link's token, or a request ID and a code. */
export type Confirmation = { caller: Caller } & ({ token: string } | { requestId: string; code: string });

type Rejection = "expired" | "used" | "revoked" | "wrong_code" | "malformed" | "unknown";

type Proof = { externalId: string | null; verifiedAt: Date };

export type Confirmed =
  | ({ outcome: "verified"; target: Located } & Proof)
  /** `used` means that the verification has succeeded, by this mail or by another. */
  | { outcome: "rejected"; reason: Rejection; target?: Located }
  | (RateLimited & { target: Located });

type Try = { call: Confirmation; target: Located; attempts: StoredAttempt[]; code?: string };

/** Lets each token or code prove its address, once. */
export function confirmVerifications(
  services: Services,
  calls: Confirmation[],
): Promise<(Confirmed | Locked)[]> {
  return services.db.transaction(async (tx) => {
    const targets = await locateAndLock(services.settings, tx, calls);
    const attemptsByUser = await attemptsOfUsers(tx, userIdsOf(targets));
    const results = new Map<Confirmation, Confirmed>();
    const tries: Try[] = [];
    for (const [index, call] of calls.entries()) {
      const target = targets[index];
      if (target === LOCKED) continue;
      const attempts = target && attemptsByUser.get(target.userId);
      if (attempts)
        tries.push({ call, target, attempts, code: "code" in call ? parseCode(call.code) : undefined });
      else results.set(call, rejectStray(services, tx, call));
    }

    // A code is counted before it is compared, so that racing guesses cannot outrun the budget.
    const refusals = await spendBudgets(
      services.settings,
      tx,
      tries.map(({ code, target }) => (code ? codeCharges(target.addressKey) : [])),
    );
    const matches = tries.map((one, index) => (refusals[index] ? undefined : matchOf(services, one)));
    const proofs = await consume(
      tx,
      matches.flatMap((attempt) => attempt?.id ?? []),
    );

    const events: NewEvent[] = [];
    const won: (Try & { winner: StoredAttempt })[] = [];
    for (const [index, one] of tries.entries()) {
      const { call, target } = one;
      const [refusal, match] = [refusals[index], matches[index]];
      const proof = match && proofs.get(match.id);
      const event = { attempt: match ?? target, caller: call.caller };
      if (proof) {
        won.push({ ...one, winner: match });
        tx.afterCommit(() => services.counters.addDuration("seconds_to_confirm", match.ageSeconds));
        events.push({ ...event, type: "token.consumed", reason: one.code ? "code" : "link" });
        results.set(call, { outcome: "verified", target, ...proof });
      } else {
        const reason = rejectionOf(one, match);
        events.push({ ...event, type: "token.rejected", reason: refusal ? "code_budget_spent" : reason });
        results.set(call, refusal ? { ...refusal, target } : { outcome: "rejected", reason, target });
      }
    }
    recordEvents(services, tx, events);
    await Promise.all([
      revokeOthers(services, tx, won),
      enqueueWebhooks(
        services,
        tx,
        "verification.verified",
        events.filter(({ type }) => type === "token.consumed"),
      ),
    ]);
    return calls.map((call) => results.get(call) ?? LOCKED);
  });
}

function rejectStray(services: Services, tx: Transaction, call: Confirmation): Confirmed {
  const isWellFormed = "token" in call ? parseToken(call.token) : parseRequestId(call.requestId);
  const reason = isWellFormed ? "unknown" : "malformed";
  tx.afterCommit(() => noteStrayProof(services, reason, call.caller));
  return { outcome: "rejected", reason };
}

/** The attempt whose token or code this is, live or not. */
function matchOf({ settings }: Services, { call, target, attempts, code }: Try): StoredAttempt | undefined {
  if ("token" in call) return attempts.find((attempt) => attempt.id === target.id);
  if (!code) return undefined;
  const digests = settings.POSTPROOF_SECRET.map((secret) => codeDigest(secret, target.verificationId, code));
  const matches = attempts.filter((attempt) => attempt.codeDigest && digests.includes(attempt.codeDigest));
  // Two mails of one verification can happen to carry the same code.
  return matches.find((attempt) => !isFinal(attempt.status) && attempt.secondsLeft > 0) ?? matches[0];
}

function rejectionOf({ code }: Try, match: StoredAttempt | undefined): Rejection {
  if (!match) return code ? "wrong_code" : "malformed";
  if (match.verificationState === "verified") return "used";
  return match.status === "revoked" ? "revoked" : "expired";
}

/** The one write that proves an address. Expiry is judged here, by the database's clock. */
async function consume(tx: Transaction, attemptIds: string[]): Promise<Map<string, Proof>> {
  if (attemptIds.length === 0) return new Map();
  const rows = await tx.query<Proof & { id: string }>(
    `with consumed as (
       update postproof.verification_attempts
       set status = 'confirmed', confirmed_at = clock_timestamp(), seed = null, reason = null
       where id = any($1) and status = any($2) and expires_at > clock_timestamp()
       returning id, verification_id, confirmed_at
     ), proven as (
       update postproof.verifications v set state = 'verified', closed_at = consumed.confirmed_at
       from consumed where v.id = consumed.verification_id
       returning consumed.id, v.user_id, v.email, v.address_key, v.closed_at
     )
     update postproof.users u
     set verified_email = proven.email, verified_address_key = proven.address_key, verified_at = proven.closed_at
     from proven where u.id = proven.user_id
     returning proven.id, u.external_id as "externalId", u.verified_at as "verifiedAt"`,
    [attemptIds, UNFINISHED],
  );
  return new Map(rows.map(({ id, ...proof }) => [id, proof]));
}

async function revokeOthers(services: Services, tx: Transaction, won: (Try & { winner: StoredAttempt })[]) {
  const others = won.flatMap(({ call: { caller }, attempts, winner }) =>
    attempts
      .filter((attempt) => attempt !== winner)
      .map((attempt) => ({
        attempt,
        caller,
        isSibling: attempt.verificationId === winner.verificationId,
      })),
  );
  await Promise.all([
    revokeAttempts(
      services,
      tx,
      others.filter((one) => one.isSibling).map((one) => ({ ...one, reason: "verified" })),
    ),
    closeVerifications(
      services,
      tx,
      others
        .filter((one) => !one.isSibling)
        .map((one) => ({ ...one, attempts: [one.attempt], state: "replaced", reason: "verified" })),
    ),
  ]);
}
