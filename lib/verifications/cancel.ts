import type { Caller } from "../base/caller.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import type { Services } from "../services.ts";
import { attemptsOfUsers } from "./attempts-of-users.ts";
import { type Closing, closeVerifications } from "./close.ts";
import { locateAndLock, userIdsOf } from "./locate.ts";

export type Cancellation = { requestId: string; caller: Caller };

/** A proof that has happened stays: `already_verified` changes nothing. */
export type Cancelled = { outcome: "cancelled" | "already_verified" | "not_found" };

/** Ends each verification. It takes the transaction, so that an audit row can join it. */
export async function cancelVerifications(
  services: Services,
  tx: Transaction,
  cancellations: Cancellation[],
): Promise<(Cancelled | Locked)[]> {
  const targets = await locateAndLock(services.settings, tx, cancellations);
  const attemptsByUser = await attemptsOfUsers(tx, userIdsOf(targets));
  const closings: Closing[] = [];
  const results = cancellations.map(({ caller }, index): Cancelled | Locked => {
    const target = targets[index];
    if (target === LOCKED) return LOCKED;
    if (!target) return { outcome: "not_found" };
    const attempts = (attemptsByUser.get(target.userId) ?? []).filter(
      (attempt) => attempt.verificationId === target.verificationId,
    );
    closings.push({ attempts, state: "cancelled", reason: "cancelled", caller });
    return { outcome: attempts[0]?.verificationState === "verified" ? "already_verified" : "cancelled" };
  });
  await closeVerifications(services, tx, closings);
  return results;
}
