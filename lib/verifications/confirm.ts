import type { Caller } from "../base/caller.ts";
import { parseRequestId } from "../base/ids.ts";
import { codeCharges, type RateLimited } from "../budgets/kinds.ts";
import { reservation, reserveBudgets } from "../budgets/spend.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { inSet, isRolledBack, withCommit } from "../db/set-transaction.ts";
import { triesUserLock } from "../db/user-locks.ts";
import { revokeAttempts } from "../deliveries/revoke.ts";
import { type NewEvent, noteStrayProof, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import { enqueueWebhooks } from "../webhooks/enqueue.ts";
import type { StoredAttempt } from "./attempts-of-users.ts";
import { closeVerifications } from "./close.ts";
import { consume, type Proof } from "./consume.ts";
import { type Held, type Located, locateAndLock } from "./locate.ts";
import { codeDigest, parseCode, parseToken } from "./proofs.ts";
import { areRivals, isEndedByProof } from "./purposes.ts";

/** As typed: a link's token, or a request ID and a code. */
export type Confirmation = { caller: Caller } & ({ token: string } | { requestId: string; code: string });

type Rejection = "expired" | "used" | "revoked" | "wrong_code" | "malformed" | "unknown";

type Refused =
  /** `used` means that the verification has succeeded, by this mail or by another. */
  { outcome: "rejected"; reason: Rejection; target?: Located } | (RateLimited & { target: Located });

export type Confirmed = ({ outcome: "verified"; target: Located } & Proof) | Refused;

type Won = Held & { outcome: "won"; winner: StoredAttempt; caller: Caller };

// A guess names a request ID, and is charged to the address behind it.
const RESERVE_GUESSES = reservation(
  (requestId) => `(
    select (select v.address_key from postproof.verifications v where v.id = a.verification_id)
    from postproof.verification_attempts a where a.request_id = ${requestId} and ${triesUserLock("a.user_id")})`,
);

/** Lets each token or code prove its address, once, in one transaction of two round trips. */
export async function confirmVerifications(
  services: Services,
  calls: Confirmation[],
): Promise<(Confirmed | Locked)[]> {
  try {
    const { verdicts, rows } = await inSet(services.db, { waits: false }, (tx) => judge(services, tx, calls));
    const proofs = await rows;
    return verdicts.map((verdict) =>
      verdict !== LOCKED && verdict.outcome === "won"
        ? { outcome: "verified", target: verdict.target, ...(proofs.get(verdict.winner.id) as Proof) }
        : verdict,
    );
  } catch (error) {
    // An attempt expired between the two trips. The next set will read it so.
    if (isRolledBack(error)) return calls.map(() => LOCKED);
    throw error;
  }
}

async function judge(services: Services, tx: Transaction, calls: Confirmation[]) {
  const codes = calls.map((call) => ("code" in call ? parseCode(call.code) : undefined));
  // Which app a guess is at shows only in this round trip, so it reserves under the limits of each. Apps mostly share them.
  const apps = Map.groupBy(services.settings.apps.values(), (app) => app.POSTPROOF_LIMIT_CODE_PER_ADDRESS);
  const mayCost = calls.flatMap((call, index) => {
    const requestId = codes[index] && "code" in call && parseRequestId(call.requestId);
    if (!requestId) return [];
    return [...apps.values()].flatMap(([app]) =>
      app ? codeCharges({ app: app.name, addressKey: requestId }) : [],
    );
  });
  const [found, spend] = await Promise.all([
    locateAndLock(services.settings, tx, calls),
    reserveBudgets(services.settings, tx, mayCost, RESERVE_GUESSES),
  ]);
  // A code is counted before it is compared, so that racing guesses cannot outrun the budget.
  const refusals = spend(
    found.map((held, index) => (typeof held === "object" && codes[index] ? codeCharges(held.target) : [])),
  );

  const events: NewEvent[] = [];
  const verdicts = calls.map((call, index): Won | Refused | Locked => {
    const [held, refusal, code] = [found[index], refusals[index], codes[index]];
    if (held === LOCKED || refusal === LOCKED) return LOCKED;
    if (!held) return rejectStray(services, tx, call);
    const [{ target }, { caller }] = [held, call];
    const match = refusal ? undefined : matchOf(services, call, held, code);
    if (match?.usable) {
      tx.afterCommit(() => services.counters.addDuration("seconds_to_confirm", match.ageSeconds));
      events.push({ attempt: match, caller, type: "token.consumed", reason: code ? "code" : "link" });
      return { ...held, outcome: "won", winner: match, caller };
    }
    const reason = rejectionOf(code, match);
    events.push({
      attempt: match ?? target,
      caller,
      type: "token.rejected",
      reason: refusal ? "code_budget_spent" : reason,
    });
    return refusal ? { ...refusal, target } : { outcome: "rejected", reason, target };
  });

  const won = verdicts.filter((verdict) => verdict !== LOCKED && verdict.outcome === "won");
  const proofs = withCommit(
    consume(
      tx,
      won.map(({ winner }) => winner.id),
    ),
  );
  recordEvents(services, tx, events);
  revokeOthers(services, tx, won);
  await enqueueWebhooks(
    services,
    tx,
    "verification.verified",
    events.filter(({ type }) => type === "token.consumed"),
  );
  return { verdicts, ...proofs };
}

function rejectStray(services: Services, tx: Transaction, call: Confirmation): Refused {
  const isWellFormed = "token" in call ? parseToken(call.token) : parseRequestId(call.requestId);
  const reason = isWellFormed ? "unknown" : "malformed";
  tx.afterCommit(() => noteStrayProof(services, reason, call.caller));
  return { outcome: "rejected", reason };
}

/** The attempt whose token or code this is, live or not. */
function matchOf(
  { settings }: Services,
  call: Confirmation,
  { target, attempts }: Held,
  code: string | undefined,
) {
  if ("token" in call) return attempts.find((attempt) => attempt.id === target.id);
  if (!code) return undefined;
  const digests = settings.POSTPROOF_SECRET.map((secret) => codeDigest(secret, target.verificationId, code));
  const matches = attempts.filter((attempt) => attempt.codeDigest && digests.includes(attempt.codeDigest));
  // Two mails of one verification can happen to carry the same code.
  return matches.find((attempt) => attempt.usable) ?? matches[0];
}

function rejectionOf(code: string | undefined, match: StoredAttempt | undefined): Rejection {
  if (!match) return code ? "wrong_code" : "malformed";
  if (match.verificationState === "verified") return "used";
  return match.status === "revoked" ? "revoked" : "expired";
}

function revokeOthers(services: Services, tx: Transaction, won: Won[]) {
  const others = won.flatMap(({ caller, attempts, winner }) =>
    attempts
      .filter((attempt) => attempt !== winner && isEndedByProof(attempt, winner))
      .map((attempt) => ({
        attempt,
        caller,
        reason: areRivals(attempt, winner) ? ("verified" as const) : ("replaced" as const),
        isSibling: attempt.verificationId === winner.verificationId,
      })),
  );
  revokeAttempts(
    services,
    tx,
    others.filter((one) => one.isSibling),
  );
  closeVerifications(
    services,
    tx,
    others.filter((one) => !one.isSibling).map((one) => ({ ...one, state: "replaced" })),
  );
}
