import { LOCKED, type Locked } from "../db/batcher.ts";
import type { Database, Transaction } from "../db/database.ts";
import { lockUsers } from "../db/user-locks.ts";
import type { Recorded } from "./leases.ts";

/** `settle` gets the tries whose user could be locked, and gives those that still owned their lease. */
export function recordTries<Try extends { claim: { userId: string } }>(
  db: Database,
  tries: Try[],
  settle: (tx: Transaction, tries: Try[]) => Promise<Set<Try>>,
) {
  return db.transaction(async (tx): Promise<(Recorded | Locked)[]> => {
    const busy = await lockUsers(
      tx,
      tries.map(({ claim }) => claim.userId),
    );
    const recorded = await settle(
      tx,
      tries.filter(({ claim }) => !busy.has(claim.userId)),
    );
    return tries.map((one) =>
      busy.has(one.claim.userId) ? LOCKED : recorded.has(one) ? "recorded" : "lease_lost",
    );
  });
}
