import type { Caller } from "../base/caller.ts";
import { isFinal, type VerificationState } from "../contract/states.ts";
import type { Transaction } from "../db/database.ts";
import { type RevokeReason, revokeAttempts } from "../deliveries/transitions.ts";
import type { Services } from "../services.ts";
import type { StoredAttempt } from "./attempts-of-users.ts";

export type Closing = {
  /** Attempts of the verifications that end. */
  attempts: StoredAttempt[];
  state: Extract<VerificationState, "cancelled" | "replaced">;
  reason: RevokeReason;
  caller: Caller;
};

/** Ends open verifications for good, expired ones too: their links die, and no resend revives them. */
export async function closeVerifications(services: Services, tx: Transaction, closings: Closing[]) {
  const states = new Map<string, string>();
  for (const { attempts, state } of closings) {
    for (const attempt of attempts)
      if (attempt.verificationState === "open") states.set(attempt.verificationId, state);
  }
  if (states.size === 0) return;
  await Promise.all([
    tx.query(
      `update postproof.verifications v set state = c.state, closed_at = clock_timestamp()
       from unnest($1::uuid[], $2::text[]) as c(id, state) where v.id = c.id and v.state = 'open'`,
      [[...states.keys()], [...states.values()]],
    ),
    revokeAttempts(
      services,
      tx,
      closings.flatMap(({ attempts, reason, caller }) =>
        attempts.filter(({ status }) => !isFinal(status)).map((attempt) => ({ attempt, reason, caller })),
      ),
    ),
  ]);
}
