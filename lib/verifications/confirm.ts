import { isPublic } from "../base/caller.ts";
import { codeCharges, ipCharges, type RateLimited } from "../budgets/kinds.ts";
import { holdBudgets } from "../budgets/spend.ts";
import type { Settings } from "../config/settings.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import { inSet, isRolledBack, withCommit } from "../db/set-transaction.ts";
import { announceEvents, type NewEvent, noteStrayProof, recordEvents } from "../events/record.ts";
import type { Services } from "../services.ts";
import type { Candidate, Finder } from "./candidates.ts";
import { consume, type Proof, type Spent } from "./consume.ts";
import type { HandleConfirmation } from "./find-by-handle.ts";
import type { PersonConfirmation } from "./find-by-person.ts";
import { type Located, siblingsOf } from "./locate.ts";
import { codeDigest, parseCode } from "./proofs.ts";
import { settleProofs } from "./settle-proofs.ts";

export type Confirmation = (HandleConfirmation | PersonConfirmation) & {
  /** Its IP address has been counted already. */
  isAdmitted?: true;
};

type Rejection = "expired" | "used" | "revoked" | "wrong_code" | "malformed" | "unknown";

/** `used` means that the verification has succeeded, by this mail or by another. */
type Refused = ({ outcome: "rejected"; reason: Rejection } | RateLimited) & { target?: Located };

export type Confirmed = ({ outcome: "verified"; target: Located } & Proof) | Refused;

/** A public call met a lock or a spent budget before it had paid. It has left no trace, and must be admitted first. */
export type NotAdmitted = { outcome: "not_admitted" };

type Won = Spent & { outcome: "won" };

const unpaid = ({ caller, isAdmitted }: Confirmation) =>
  isAdmitted ? [] : ipCharges("confirm_per_ip", caller);

/** Lets each token or code prove its address, once, in one transaction of two round trips. */
export async function confirmVerifications<Call extends Confirmation>(
  services: Services,
  finder: Finder<Call>,
  calls: Call[],
): Promise<(Confirmed | NotAdmitted | Locked)[]> {
  try {
    const { verdicts, rows } = await inSet(services.db, { waits: false }, (tx) =>
      judge(services, tx, finder, calls),
    );
    const proofs = await rows;
    return verdicts.map((verdict) =>
      verdict !== LOCKED && verdict.outcome === "won"
        ? { outcome: "verified", target: verdict.target, ...(proofs.get(verdict.attempt.id) as Proof) }
        : verdict,
    );
  } catch (error) {
    // An attempt expired between the two trips. The next set will read it so.
    if (isRolledBack(error)) return calls.map(() => LOCKED);
    throw error;
  }
}

async function judge<Call extends Confirmation>(
  services: Services,
  tx: Transaction,
  finder: Finder<Call>,
  calls: Call[],
) {
  const { settings } = services;
  const codes = calls.map((call: Confirmation) => ("code" in call ? parseCode(call.code) : undefined));
  const mayCost = calls.flatMap((call, index) => [
    ...unpaid(call),
    ...(codes[index] ? finder.mayCost(call) : []),
  ]);
  const [trials, budgets] = await Promise.all([
    finder.find(settings, tx, calls),
    holdBudgets(settings, tx, mayCost, finder.lockBudgets),
  ]);

  const events: NewEvent[] = [];
  const verdicts = calls.map((call, index): Won | Refused | NotAdmitted | Locked => {
    const [trial, code, { caller }] = [trials[index], codes[index], call];
    const needsAdmission = isPublic(caller) && unpaid(call).length > 0;
    if (trial === LOCKED) return needsAdmission ? { outcome: "not_admitted" } : LOCKED;
    // A code is counted before it is compared, so that racing guesses cannot outrun the budget.
    const refusal = budgets.spend([...unpaid(call), ...(trial && code ? codeCharges(trial.target) : [])]);
    if (refusal && needsAdmission) return { outcome: "not_admitted" };
    if (refusal === LOCKED || refusal?.budget === "confirm_per_ip") return refusal;
    if (!trial) {
      const reason = finder.isWellFormed(call) ? "unknown" : "malformed";
      tx.afterCommit(() => noteStrayProof(services, reason, caller));
      return { outcome: "rejected", reason };
    }
    const { target, candidates } = trial;
    const match = refusal ? undefined : "token" in call ? candidates[0] : matchOf(settings, candidates, code);
    if (match?.attempt.usable) {
      const { attempt } = match;
      tx.afterCommit(() =>
        services.counters.of(attempt.app).addDuration("seconds_to_confirm", attempt.ageSeconds),
      );
      // The right code was no guess, and someone who is asked often must not run out of tries.
      if (code) budgets.handBack(codeCharges(target));
      return { ...match, outcome: "won", by: code ? "code" : "link", caller };
    }
    const reason = rejectionOf(code, match);
    events.push({
      attempt: match?.attempt ?? target,
      caller,
      type: "token.rejected",
      reason: refusal ? "code_budget_spent" : reason,
    });
    return refusal ? { ...refusal, target } : { outcome: "rejected", reason, target };
  });

  budgets.save();
  const won = verdicts.filter((verdict) => verdict !== LOCKED && verdict.outcome === "won");
  const proofs = withCommit(consume(tx, won));
  announceEvents(
    services,
    tx,
    won.map(({ attempt, caller, by }) => ({ attempt, caller, type: "token.consumed", reason: by })),
  );
  recordEvents(services, tx, events);
  await settleProofs(services, tx, won);
  return { verdicts, ...proofs };
}

/** The candidate whose code this is, live or not. */
function matchOf(settings: Settings, candidates: Candidate[], code: string | undefined) {
  if (!code) return undefined;
  const matches = candidates.filter(({ attempt }) =>
    settings.POSTPROOF_SECRET.some(
      (secret) => codeDigest(secret, attempt.verificationId, code) === attempt.codeDigest,
    ),
  );
  // Two mails can happen to carry the same code.
  return matches.find(({ attempt }) => attempt.usable) ?? matches[0];
}

function rejectionOf(code: string | undefined, match: Candidate | undefined): Rejection {
  if (!match) return code ? "wrong_code" : "malformed";
  if (siblingsOf(match)[0]?.verificationState === "verified") return "used";
  // One that is confirmed has spent its code on another request.
  return match.attempt.status === "revoked" || match.attempt.status === "confirmed" ? "revoked" : "expired";
}
