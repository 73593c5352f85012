import type { Caller } from "../base/caller.ts";
import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Transaction } from "../db/database.ts";
import type { Services } from "../services.ts";
import { type Closing, closeVerifications } from "./close.ts";
import { locateAndLock, siblingsOf } from "./locate.ts";

export type Cancellation = { requestId: string; caller: Caller };

/** A proof that has happened stays: `already_verified` changes nothing. */
export type Cancelled = { outcome: "cancelled" | "already_verified" | "not_found" };

/** Ends each verification. It takes the transaction, so that an audit row can join it. */
export async function cancelVerifications(
  services: Services,
  tx: Transaction,
  cancellations: Cancellation[],
): Promise<(Cancelled | Locked)[]> {
  const found = await locateAndLock(services.settings, tx, cancellations);
  const closings: Closing[] = [];
  const results = cancellations.map(({ caller }, index): Cancelled | Locked => {
    const held = found[index];
    if (held === LOCKED) return LOCKED;
    if (!held) return { outcome: "not_found" };
    const attempts = siblingsOf(held);
    for (const attempt of attempts)
      closings.push({ attempt, state: "cancelled", reason: "cancelled", caller });
    return { outcome: attempts[0]?.verificationState === "verified" ? "already_verified" : "cancelled" };
  });
  closeVerifications(services, tx, closings);
  return results;
}
